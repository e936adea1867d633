import {
  getNullableType,
  isEnumType,
  isInputObjectType,
  isListType,
  isRequiredArgument,
  isLeafType,
  getNamedType,
  isRequiredInputField,
} from 'graphql/index.js';
import { afterAll, expect, test } from 'vitest';
import { schema } from '../../src/resolvers/schema.ts';
import { startTestServer } from '../support/server.ts';

const server = await startTestServer();
afterAll(server.stop);

test('every type, field, argument and value is described', () => {
  const partsOf = (type) => (isEnumType(type) ? type.getValues() : Object.values(type.getFields?.() ?? {}));
  const undescribed = (path, node, parts) => [
    ...(node.description ? [] : [path]),
    ...parts.flatMap((part) => undescribed(`${path}.${part.name}`, part, part.args ?? [])),
  ];
  const types = Object.values(schema.getTypeMap()).filter(({ name }) => !name.startsWith('__'));
  expect(types.flatMap((type) => undescribed(type.name, type, partsOf(type)))).toEqual([]);
});

function sample(given) {
  const type = getNullableType(given);
  if (isListType(type)) return `[${sample(type.ofType)}]`;
  if (isEnumType(type)) return type.getValues()[0].name;
  if (isInputObjectType(type)) return `{ ${samples(Object.values(type.getFields()).filter(isRequiredInputField))} }`;
  return { Int: '1', Float: '1', Boolean: 'true', Upload: '$file' }[type.name] ?? '"x"';
}
const samples = (inputs) => inputs.map(({ name, type }) => `${name}: ${sample(type)}`).join(' ');

const rootFields = ['query', 'mutation', 'subscription'].flatMap((operation) =>
  Object.values(schema.getRootType(operation)?.getFields() ?? {}).map((field) => [operation, field.name, field]),
);

function call(client, operation, field) {
  const args = samples(field.args.filter(isRequiredArgument));
  const selection = `{ ${field.name}${args && `(${args})`} ${isLeafType(getNamedType(field.type)) ? '' : '{ __typename }'} }`;
  return args.includes('$file')
    ? client.upload(`${operation} ($file: Upload!) ${selection}`, { content: 'a\n1\n' })
    : client.send(`${operation} ${selection}`);
}

test.each(rootFields.filter(([, name]) => name !== 'isSetUp'))(
  '%s %s needs a token, unless it gives one',
  async (operation, name, field) => {
    const { status, errors } = await call(server.anonymous, operation, field);
    expect([status, errors[0].message.includes('has no token')]).toEqual([401, !['signIn', 'setUp'].includes(name)]);
  },
);

test.each(rootFields.filter(([operation]) => operation !== 'subscription'))(
  '%s %s takes a malformed id or a meaningless text without a masked error',
  async (operation, _name, field) => {
    expect((await call(server.admin, operation, field)).code).not.toBe('INTERNAL_SERVER_ERROR');
  },
);

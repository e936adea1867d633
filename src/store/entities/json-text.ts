import { p, Type } from '@mikro-orm/core';

/** JSON in a text column, since jsonb refuses a NUL and reorders keys. */
class JsonText<Value> extends Type<Value | null, string | null> {
  override convertToDatabaseValue(value: Value | null): string | null {
    return value === null ? null : JSON.stringify(value);
  }

  override convertToJSValue(text: string | null): Value | null {
    return text === null ? null : (JSON.parse(text) as Value);
  }

  override getColumnType(): string {
    return 'text';
  }
}

export const jsonText = <Value>() => p.type(new JsonText<Value>()).$type<Value>();

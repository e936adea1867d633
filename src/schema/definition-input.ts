import type { DefinitionInput } from '../services/recipes/definition-input.ts';
import type { Noun } from '../store/entities/definition.ts';
import { builder } from './builder.ts';
import { CheckTypeEnum, RuleTypeEnum } from './catalogue.ts';
import { ABOUT } from './definition.ts';
import { SeverityEnum } from './severity.ts';

function inputType(name: string, noun: Noun, description: string, { isNew }: { isNew: boolean }) {
  return builder.inputRef<DefinitionInput>(name).implement({
    description,
    fields: (t) =>
      ({
        type: t.field({
          type: noun === 'rule' ? RuleTypeEnum : CheckTypeEnum,
          required: isNew,
          description: ABOUT.type,
        }),
        column: t.string({ description: ABOUT.column }),
        params: t.field({ type: 'JSON', description: ABOUT.params }),
        ...(noun === 'check' && { severity: t.field({ type: SeverityEnum, description: ABOUT.severity }) }),
        name: t.string({ description: ABOUT.name }),
        active: t.boolean({ description: ABOUT.active }),
        priority: t.int({ description: ABOUT.priority }),
      }) as never,
  });
}

const CHANGES =
  'What is left out stays. `params` or a new `type` replaces all parameters, and null clears `name` or `column`.';

export const RuleInput = inputType('RuleInput', 'rule', 'A new rule: by default active, and last.', { isNew: true });
export const CheckInput = inputType('CheckInput', 'check', 'A new check: by default an active ERROR, and last.', {
  isNew: true,
});
export const RuleChanges = inputType('RuleChanges', 'rule', `Changes to a rule. ${CHANGES}`, { isNew: false });
export const CheckChanges = inputType('CheckChanges', 'check', `Changes to a check. ${CHANGES}`, { isNew: false });

import { builder } from '../schema/builder.ts';
import '../schema/subscription.ts';
import { watchChanges } from '../services/watch-changes.ts';
import { TOPICS } from '../store/events.ts';

const TopicEnum = builder.enumType('Topic', {
  description: 'A kind of thing that can change. RECIPE covers rules and checks too.',
  values: Object.fromEntries(TOPICS.map((value) => [value.toUpperCase(), { value }])) as {
    [Name in (typeof TOPICS)[number] as Uppercase<Name>]: { value: Name };
  },
});

builder.subscriptionField('changes', (t) =>
  t.field({
    type: [TopicEnum],
    description: 'What to read again, for a client that shows lists: at first every topic, then those that change.',
    subscribe: (_root, _args, context) => watchChanges(context),
    resolve: (topics) => topics,
  }),
);

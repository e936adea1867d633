import { builder, signedIn } from './builder.ts';

// Apart from the other root types, since a type with no field is invalid: import it wherever a field is added.
builder.subscriptionType({ description: 'What can be watched.', authScopes: signedIn });

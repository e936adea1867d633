import { builder } from '../schema/builder.ts';
import '../schema/scalars.ts';
import './sessions.ts';
import './users.ts';

export const schema = builder.toSchema();

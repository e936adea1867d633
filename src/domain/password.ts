import { z } from 'zod';

export const passwordSchema = z
  .string()
  .min(8, 'must have at least 8 characters')
  .max(1024, 'must have at most 1,024 characters');

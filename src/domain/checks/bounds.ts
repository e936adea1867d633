import type { ParamProblem } from '../kind.ts';

interface Bounds {
  min?: string | number | undefined;
  max?: string | number | undefined;
}

export function boundsProblem({ min, max }: Bounds): ParamProblem | undefined {
  if (min === undefined && max === undefined) return { param: 'min', message: 'or max must be given' };
  return Number(min) > Number(max) ? { param: 'min', message: 'must not be above max' } : undefined;
}

export function describeBounds({ min, max }: Bounds): string {
  if (min === undefined) return `at most ${max}`;
  return max === undefined ? `at least ${min}` : `from ${min} to ${max}`;
}

import type { NumberFormat } from './number-format.ts';

const DAY_SECONDS = 86_400;
const DAYS_TO_1970 = { from1900: 25_569, from1904: 24_107 };
/** Excel counts 29 February 1900, a day that never was. */
const FALSE_LEAP_DAY = 60;

/** To the 15 digits that Excel keeps, and with no exponent. */
function decimalText(value: number): string {
  const shortest = String(value);
  if (shortest.length <= 15 && !shortest.includes('e')) return shortest;
  const [mantissa = '', exponent] = Math.abs(value).toExponential(14).split('e');
  const digits = mantissa.replace('.', '').replace(/0+$/, '');
  const whole = Number(exponent) + 1;
  const sign = value < 0 ? '-' : '';
  if (whole <= 0) return `${sign}0.${'0'.repeat(-whole)}${digits}`;
  if (whole >= digits.length) return sign + digits.padEnd(whole, '0');
  return `${sign}${digits.slice(0, whole)}.${digits.slice(whole)}`;
}

const twoDigits = (value: number) => String(Math.floor(value)).padStart(2, '0');

/** A time of day, or a duration, whose hours may pass 23. */
function clockText(seconds: number): string {
  const length = Math.abs(seconds);
  return `${seconds < 0 ? '-' : ''}${twoDigits(length / 3600)}:${twoDigits((length / 60) % 60)}:${twoDigits(length % 60)}`;
}

/** Undefined outside the years 1 to 9999. */
function dateText(secondsFrom1970: number): string | undefined {
  const date = new Date(secondsFrom1970 * 1000);
  const year = date.getUTCFullYear();
  if (!(year >= 1 && year <= 9999)) return undefined;
  const day = `${String(year).padStart(4, '0')}-${twoDigits(date.getUTCMonth() + 1)}-${twoDigits(date.getUTCDate())}`;
  const time = ((secondsFrom1970 % DAY_SECONDS) + DAY_SECONDS) % DAY_SECONDS;
  return time === 0 ? day : `${day}T${clockText(time)}`;
}

function serialText(serial: number, kind: 'date' | 'time' | 'duration', is1904: boolean): string | undefined {
  const seconds = Math.round(serial * DAY_SECONDS);
  if (!Number.isSafeInteger(seconds)) return undefined;
  if (kind === 'duration' || (kind === 'time' && seconds <= DAY_SECONDS)) return clockText(seconds);
  if (is1904) return dateText(seconds - DAYS_TO_1970.from1904 * DAY_SECONDS);

  const day = Math.floor(seconds / DAY_SECONDS);
  if (day === 0) return clockText(seconds);
  const text = dateText(seconds - (DAYS_TO_1970.from1900 - (day > 0 && day < FALSE_LEAP_DAY ? 1 : 0)) * DAY_SECONDS);
  return day === FALSE_LEAP_DAY ? text?.replace('02-28', '02-29') : text;
}

/** The text of a cell that stores a number, which its format may make a date, a time or a code with leading zeros. */
export function numberText(value: number, format: NumberFormat, is1904: boolean): string {
  if (!Number.isFinite(value)) return '#NUM!';
  const meaning = format.cases?.find(({ holds }) => holds(value))?.meaning ?? format;
  if (meaning.kind === 'plain') return decimalText(value);
  if (meaning.kind !== 'padded') return serialText(value, meaning.kind, is1904) ?? decimalText(value);
  // Of the places that the digits leave free, a 0 shows a zero and a # shows nothing.
  const zeros = (digits: string) => meaning.places.slice(0, -digits.length).replaceAll('#', '');
  return decimalText(value).replace(/(?<=^-?)\d+$/, (digits) => zeros(digits) + digits);
}

const ISO_DATE = /^(\d{4}-\d\d-\d\d)?T?(?:(\d\d):(\d\d)(?::(\d\d(?:\.\d+)?))?)?Z?$/;
const ISO_DURATION = /^(-)?P(?:(\d+)D)?T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?$/;

const toSeconds = ([hours = '0', minutes = '0', seconds = '0']: (string | undefined)[]) =>
  Math.round(Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));

/** The text of a cell that stores ISO 8601, as strict workbooks do. What has another form stays as it is. */
export function isoText(stored: string, format: NumberFormat): string {
  const duration = ISO_DURATION.exec(stored);
  if (duration)
    return clockText((duration[1] ? -1 : 1) * (Number(duration[2] ?? 0) * DAY_SECONDS + toSeconds(duration.slice(3))));

  const [matched, day, ...time] = ISO_DATE.exec(stored) ?? [];
  if (!matched) return stored;
  const seconds = toSeconds(time);
  if (day === undefined || (format.kind === 'time' && /^1899-12-3[01]/.test(day))) return clockText(seconds);
  const midnight = Date.parse(day) / 1000;
  // Date.parse takes 30 February for a day in March.
  if (dateText(midnight) !== day) return stored;
  if (format.kind === 'duration') return clockText(midnight + DAYS_TO_1970.from1900 * DAY_SECONDS + seconds);
  return dateText(midnight + seconds) ?? stored;
}

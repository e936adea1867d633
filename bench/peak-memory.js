// Loaded into a measured process with --import. It reports the peak resident memory, in kilobytes, on descriptor 3.
import { writeSync } from 'node:fs';

process.on('exit', () => writeSync(3, `${process.resourceUsage().maxRSS}\n`));

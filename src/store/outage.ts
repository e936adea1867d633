// The socket's own errors, SQLSTATE class 08, a server that is stopping or starting, and one that takes no connections.
const CODES =
  /^(ECONNREFUSED|ECONNRESET|ETIMEDOUT|EPIPE|EHOSTUNREACH|ENOTFOUND|EAI_AGAIN|08...|57P0[123]|53300|55000)$/;
// `pg` gives these no code.
const MESSAGES =
  /^(Connection terminated|Client has encountered a connection error|timeout exceeded when trying to connect)/;

/** Whether an error says that PostgreSQL is away, so that the same work may succeed later. */
export function isOutage(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return (
    CODES.test(String((error as NodeJS.ErrnoException).code)) || MESSAGES.test(error.message) || isOutage(error.cause)
  );
}

/** Every error code, with the HTTP status that goes with it. */
export const ERROR_STATUS = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  lease_lost: 409,
  would_deadlock: 409,
  cursor_expired: 410,
  too_large: 413,
  mention_required: 422,
  rate_limited: 429,
  internal: 500,
  unavailable: 503,
} as const;

export type ErrorCode = keyof typeof ERROR_STATUS;
export type ErrorDetails = Record<string, unknown>;

export interface ErrorBody {
  code: ErrorCode;
  message: string;
  details?: ErrorDetails;
}

/** What every operation answers, on every transport. */
export type Reply<Data = unknown> = { ok: true; data: Data } | { ok: false; error: ErrorBody };

/** A refusal: a stable code for programs, and a sentence that tells people and models what to do next. */
export class RoomcallError extends Error {
  override readonly name = "RoomcallError";
  readonly code: ErrorCode;
  readonly details: ErrorDetails | undefined;

  constructor(code: ErrorCode, message: string, details?: ErrorDetails, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
    this.details = details;
  }

  static from({ code, message, details }: ErrorBody): RoomcallError {
    return new RoomcallError(code, message, details);
  }

  toJSON(): ErrorBody {
    return { code: this.code, message: this.message, ...(this.details && { details: this.details }) };
  }
}

/** What is wrong with one field of a call. */
export interface FieldIssue {
  /** Its path, such as `record.decisions.0.summary`. */
  field: string;
  /** Written to follow the field's name or a form's label, such as "must not be blank". */
  problem: string;
}

export function refuseFields(code: ErrorCode, issues: FieldIssue[], details?: ErrorDetails): RoomcallError {
  const message = issues.map(({ field, problem }) => `${field}: ${problem}`).join("; ");
  return new RoomcallError(code, message, { ...details, issues });
}

export function refuseField(code: ErrorCode, field: string, problem: string, details?: ErrorDetails): RoomcallError {
  return refuseFields(code, [{ field, problem }], details);
}

/** The fields that a refusal is about, so that a form can name them by its own labels. */
export function fieldIssuesOf(error: unknown): FieldIssue[] {
  const issues = error instanceof RoomcallError ? error.details?.issues : undefined;
  return Array.isArray(issues) ? issues : [];
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is RoomcallError {
  return error instanceof RoomcallError && codes.includes(error.code);
}

/** What went wrong, in words, whatever was thrown. */
export function messageOf(error: unknown): string {
  return (error instanceof Error ? error.message : String(error)) || "Unknown error";
}

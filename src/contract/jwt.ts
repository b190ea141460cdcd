/** Whether a bearer token has the form of a JWT. It loads nothing, so clients can use it without paying for zod. */
export function isJwt(token: string): boolean {
  return /^eyJ[\w-]+\.[\w-]+\.[\w-]*$/.test(token);
}

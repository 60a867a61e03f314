/** Undefined unless the text is an HTTP or HTTPS URL with only a host and a port. */
export function parseOrigin(text: string): URL | undefined {
  const url = URL.parse(text);
  return url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/` ? url : undefined;
}

// Requests that no SDK would send.
import { request } from "node:http";
import { expect } from "vitest";

export interface Raw {
  method?: string;
  path?: string;
  headers?: Record<string, string>;
  body?: string | Buffer;
}

export const FORM = { "content-type": "application/x-www-form-urlencoded" };
const ANSWER_WITHIN_MS = 15_000;

/** Open mode reads the account and the service from this, and checks nothing. */
export const claiming = (accountId: string, service: string) => ({
  authorization: `AWS4-HMAC-SHA256 Credential=${accountId}/20260101/us-east-1/${service}/aws4_request`,
});

export function send(endpoint: string, { method = "POST", path = "/", headers, body = "" }: Raw) {
  return new Promise<{ status: number; text: string }>((resolve, reject) => {
    const length = { "content-length": Buffer.byteLength(body) };
    const signal = AbortSignal.timeout(ANSWER_WITHIN_MS);
    const options = { method, path, headers: { ...headers, ...length }, agent: false, signal };
    const sent = request(endpoint, options, (response) => {
      response.toArray().then((chunks) => resolve({ status: response.statusCode!, text: chunks.join("") }), reject);
    });
    sent.on("error", reject).end(Buffer.from(body));
  });
}

/** 501 is how S3 says that it lacks a feature. */
export async function expectAnswer(endpoint: string, raw: Raw) {
  const answer = await send(endpoint, raw);
  expect(answer.status < 500 || answer.status === 501, `${answer.status} ${answer.text}`).toBe(true);
  expect(answer.text).not.toContain("<!DOCTYPE html>");
  return answer;
}

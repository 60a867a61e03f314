// Leads a worker's connections to the gateway, by patching `dns`, `net` and `tls`.
//
// Custom resource handlers send their response over HTTPS to port 443, whatever their ResponseURL says. Listening there
// would take root and a certificate. And the public URL is beyond the runner's NetworkPolicy. So a connection to either
// becomes a plain one to the gateway's real port, as does one to AWS's name for an API or a website.
// The request keeps its Host, which a signature covers.
import dns from "node:dns";
import https from "node:https";
import { syncBuiltinESMExports } from "node:module";
import net from "node:net";
import tls from "node:tls";

const HOSTED = /\.(execute-api\.|appsync-(realtime-)?api\.|s3-website[.-])[a-z0-9-]+\.amazonaws\.com(\.cn)?$/;
const AWS_HOST = /\.amazonaws\.com(\.cn)?$/;

type Callable = (...args: unknown[]) => unknown;

/** `connect` takes its options alone, or after a port and a host. */
function destinationOf(args: unknown[]): tls.ConnectionOptions {
  const options = args.find((arg) => typeof arg === "object") as tls.ConnectionOptions | undefined;
  const [port, host] = args;
  return { ...(typeof port === "number" && { port }), ...(typeof host === "string" && { host }), ...options };
}

function addressOf({ hostname, port, protocol }: URL): { host: string; port: number } {
  return { host: hostname.replace(/^\[|\]$/g, ""), port: Number(port || (protocol === "https:" ? 443 : 80)) };
}

/** The S3 client prefixes the host with the bucket's name, as in `bucket.<gateway>`, which DNS cannot resolve. */
function isAt(name: string, host: unknown): boolean {
  return host === name || String(host).endsWith(`.${name}`);
}

/** The SDK v2 does not read `AWS_ENDPOINT_URL`. It may be bundled past recognition, so its requests are told by their header. */
function leadOldSdk(gateway: { host: string; port: number }): void {
  const request = https.request as Callable;
  const led: Callable = (given, ...rest) => {
    const { host, headers } = Object(given) as { host?: string; headers?: Record<string, unknown> };
    const isOldSdk = String(headers?.["User-Agent"]).startsWith("aws-sdk-nodejs/2.") && AWS_HOST.test(host ?? "");
    return request(isOldSdk ? { ...(given as object), ...gateway } : given, ...rest);
  };
  Object.assign(https, { request: led });
}

export function leadToGateway(endpoint: URL, publicUrl?: URL): void {
  const gateway = addressOf(endpoint);
  const addresses = publicUrl ? [gateway, addressOf(publicUrl)] : [gateway];
  const isGateway = ({ host, port }: tls.ConnectionOptions, ...otherPorts: number[]): boolean =>
    HOSTED.test(host ?? "") ||
    addresses.some((one) => isAt(one.host, host) && [one.port, ...otherPorts].includes(Number(port)));

  const lookup = dns.lookup as Callable;
  const redirected: Callable = (host, ...rest) => lookup(isAt(gateway.host, host) ? gateway.host : host, ...rest);
  // The copied properties tell `util.promisify` what the callback gets.
  Object.assign(dns, { lookup: Object.defineProperties(redirected, Object.getOwnPropertyDescriptors(lookup)) });

  const connectSocket = Reflect.get(net.Socket.prototype, "connect") as Callable;
  function connectToGateway(this: net.Socket, ...args: unknown[]): unknown {
    // `net.connect` passes its arguments on as one array.
    const given = args.flat();
    const callbacks = given.filter((arg) => typeof arg === "function");
    return connectSocket.apply(this, isGateway(destinationOf(given)) ? [gateway, ...callbacks] : args);
  }
  Object.assign(net.Socket.prototype, { connect: connectToGateway });

  const connect = tls.connect as Callable;
  const connectWithoutTls: Callable = (...args) => {
    const destination = destinationOf(args);
    if (destination.socket || !isGateway(destination, 443)) return connect(...args);
    const socket = net.connect(gateway, () => socket.emit("secureConnect"));
    const onSecure = args.at(-1);
    if (typeof onSecure === "function") socket.once("secureConnect", onSecure as Callable);
    return Object.assign(socket, { authorized: true, encrypted: true });
  };
  Object.assign(tls, { connect: connectWithoutTls });
  leadOldSdk(gateway);
  syncBuiltinESMExports();
}

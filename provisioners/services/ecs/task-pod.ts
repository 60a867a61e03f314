// Converts an ECS task definition to a pod spec. The spec is built field by field, so a template cannot pass anything
// else to Kubernetes.
import type { JsonObject } from "../../../common/json.js";
import { objectsIn, textAt, textsIn } from "../../../common/values.js";
import { handlerError } from "../../live/errors.js";
import { pathsSetIn, type Pods, type Port, type WorkloadContext } from "../../workloads/workload.js";
import { TaskSecret } from "./task-secret.js";
import { mountsOf, type TaskVolume, volumesOf } from "./task-volumes.js";

const UNSUPPORTED_IN_TASK = ["InferenceAccelerators", "IpcMode", "PidMode", "ProxyConfiguration"];
const UNSUPPORTED_IN_CONTAINER = [
  "DockerSecurityOptions",
  "EnvironmentFiles",
  "ExtraHosts",
  "FirelensConfiguration",
  "Links",
  "LinuxParameters.Capabilities.Add",
  "LinuxParameters.Devices",
  "LinuxParameters.Tmpfs",
  "LogConfiguration",
  "Privileged",
  "RepositoryCredentials",
  "ResourceRequirements",
  "SystemControls",
  "VolumesFrom",
];
const NUMERIC_USER = /^(\d+)(?::(\d+))?$/;
/** The default stop timeout. ECS's is 30 s, which a container that ignores SIGTERM would add to every update. */
const STOP_SECONDS = 5;

const containersOf = (task: JsonObject): JsonObject[] => objectsIn(task.ContainerDefinitions);

/** The paths of the task definition's settings that its pods do not get. */
export function unsupportedPaths(task: JsonObject): string[] {
  const ofContainers = containersOf(task).flatMap((container) => [
    ...pathsSetIn(container, UNSUPPORTED_IN_CONTAINER),
    ...(NUMERIC_USER.test(textAt(container, "User") ?? "0") ? [] : ["User"]),
  ]);
  const ofVolumes = objectsIn(task.Volumes).flatMap((volume) =>
    pathsSetIn(volume, ["Host.SourcePath", "DockerVolumeConfiguration", "FSxWindowsFileServerVolumeConfiguration"]),
  );
  return [
    ...pathsSetIn(task, UNSUPPORTED_IN_TASK),
    ...(task.NetworkMode === "host" ? ["NetworkMode"] : []),
    ...ofContainers.map((path) => `ContainerDefinitions.${path}`),
    ...ofVolumes.map((path) => `Volumes.${path}`),
  ];
}

export function portsOf(task: JsonObject): Port[] {
  const ports = containersOf(task)
    .flatMap((container) => objectsIn(container.PortMappings))
    .filter((mapping) => mapping.ContainerPort !== undefined)
    .map((mapping) => {
      const [port, protocol] = [Number(mapping.ContainerPort), textAt(mapping, "Protocol") ?? "tcp"];
      return { name: `${protocol.toLowerCase()}-${port}`, port, targetPort: port, protocol: protocol.toUpperCase() };
    });
  return [...new Map(ports.map((port) => [port.name, port])).values()];
}

function probesOf(container: JsonObject): object {
  const number = (name: string, otherwise: number): number =>
    Number(textAt(container, `HealthCheck.${name}`) ?? otherwise);
  const check = container.HealthCheck as JsonObject | undefined;
  // The kubelet would expand `$(NAME)`.
  const [form, ...words] = textsIn(check?.Command).map((word) => word.replaceAll("$", () => "$$"));
  if (form !== "CMD" && form !== "CMD-SHELL") return {};
  const exec = { command: form === "CMD" ? words : ["/bin/sh", "-c", words.join(" ")] };
  const [interval, retries, timeoutSeconds] = [number("Interval", 30), number("Retries", 3), number("Timeout", 5)];
  return {
    // Probe every second, so that the stack need not wait for the interval. The total time allowed is the same as
    // ECS's.
    startupProbe: {
      exec,
      timeoutSeconds,
      periodSeconds: 1,
      failureThreshold: number("StartPeriod", 0) + interval * retries,
    },
    livenessProbe: { exec, timeoutSeconds, periodSeconds: interval, failureThreshold: retries },
  };
}

function securityOf({ settings }: WorkloadContext, container: JsonObject): object {
  const [, user, group] = NUMERIC_USER.exec(textAt(container, "User") ?? "") ?? [];
  return {
    allowPrivilegeEscalation: false,
    capabilities: { drop: [settings.restricted ? "ALL" : "NET_RAW"] },
    readOnlyRootFilesystem: container.ReadonlyRootFilesystem === true,
    runAsUser: user && Number(user),
    runAsGroup: group && Number(group),
  };
}

/** A valid container name. Kubernetes allows fewer characters than ECS, so names that then collide get their index. */
function kubernetesName(container: JsonObject, index: number, all: JsonObject[]): string {
  const slug = (one: JsonObject): string =>
    (textAt(one, "Name") ?? "")
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, "-")
      .slice(0, 56)
      .replace(/^-|-$/g, "") || "container";
  return all.filter((one) => slug(one) === slug(container)).length > 1
    ? `${slug(container)}-${index}`
    : slug(container);
}

/** The containers that others name in `DependsOn`, in start order. `mustEnd` says that one must exit first. */
function awaited(containers: JsonObject[]): Map<JsonObject, { mustEnd: boolean }> {
  const order = new Map<JsonObject, { mustEnd: boolean }>();
  function visit(container: JsonObject, path: JsonObject[]): void {
    for (const { ContainerName, Condition } of objectsIn(container.DependsOn)) {
      const other = containers.find(({ Name }) => Name === ContainerName);
      if (!other || path.includes(other))
        throw handlerError(
          "A container depends on itself, or on one that the task definition lacks.",
          "InvalidRequest",
        );
      if (!order.has(other)) visit(other, [...path, other]);
      order.set(other, {
        mustEnd: order.get(other)?.mustEnd === true || Condition === "COMPLETE" || Condition === "SUCCESS",
      });
    }
  }
  for (const container of containers) visit(container, [container]);
  return order;
}

async function containerOf(
  context: WorkloadContext,
  secret: TaskSecret,
  volumes: TaskVolume[],
  container: JsonObject,
  name: string,
): Promise<object> {
  return {
    name,
    image: textAt(container, "Image"),
    ...(await secret.processOf(container, name)),
    workingDir: textAt(container, "WorkingDirectory"),
    resources: context.settings.resources.tasks,
    volumeMounts: mountsOf(container, volumes),
    securityContext: securityOf(context, container),
    terminationMessagePolicy: "FallbackToLogsOnError",
  };
}

export async function taskPods(context: WorkloadContext, task: JsonObject, count: number): Promise<Pods> {
  const definitions = containersOf(task);
  const [secret, volumes, first] = [
    await TaskSecret.open(context, textAt(task, "TaskRoleArn")),
    await volumesOf(context, task),
    awaited(definitions),
  ];
  const build = (one: JsonObject): Promise<object> =>
    containerOf(context, secret, volumes, one, kubernetesName(one, definitions.indexOf(one), definitions));
  const [initContainers, containers]: [object[], object[]] = [[], []];
  for (const [one, { mustEnd }] of first)
    initContainers.push({ ...(await build(one)), ...(!mustEnd && { restartPolicy: "Always", ...probesOf(one) }) });
  for (const one of definitions) if (!first.has(one)) containers.push({ ...(await build(one)), ...probesOf(one) });
  const spec = {
    initContainers,
    containers,
    volumes: [...new Map(volumes.map(({ source }) => [source.name, source])).values()],
    terminationGracePeriodSeconds: Math.max(
      ...definitions.map(({ StopTimeout }) => Number(StopTimeout ?? STOP_SECONDS)),
    ),
  };
  return { kind: "tasks", count, spec, secrets: secret.entries };
}

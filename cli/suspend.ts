import { listRunnerPods } from "../api-gateway/lambda/runners/pods.js";
import { KubeClient } from "../crds/kube/client.js";
import { PODS } from "../crds/kube/workload-objects.js";
import { suspendFinalizers } from "../operator/suspension.js";

export async function suspend(kubeconfig: string | undefined): Promise<void> {
  const client = KubeClient.fromFile(kubeconfig);
  console.log(`Took the finalizers off ${await suspendFinalizers(client)} objects.`);
  const runners = await listRunnerPods(client);
  for (const pod of runners) await client.delete(PODS, pod);
  console.log(`Removed ${runners.length} function runners.`);
}

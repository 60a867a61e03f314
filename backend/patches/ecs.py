"""Accepts the task definitions and services that ECS does, and refuses a service in a deleted cluster."""

from collections.abc import Callable, Mapping

from moto.core.responses import ActionResult
from moto.ec2.models import ec2_backends
from moto.ecs.exceptions import ClusterNotFoundException, InvalidParameterException
from moto.ecs.models import CapacityProvider, Cluster, EC2ContainerServiceBackend, Service
from moto.ecs.responses import EC2ContainerServiceResponse

from backend.patches.settings import keep
from backend.patches.tools import around, is_before, put

SERVICE_SETTINGS = (
    "availabilityZoneRebalancing",
    "capacityProviderStrategy",
    "deploymentConfiguration",
    "enableECSManagedTags",
    "enableExecuteCommand",
    "healthCheckGracePeriodSeconds",
    "placementConstraints",
    "placementStrategy",
)
#: ECS describes these in a service's primary deployment.
DEPLOYED = (
    "networkConfiguration",
    "platformVersion",
    "serviceConnectConfiguration",
    "volumeConfigurations",
    "vpcLatticeConfigurations",
)

_validate_containers = EC2ContainerServiceBackend._validate_container_defs


def _check_containers(memory: str | None, containers: list[dict[str, object]], compatibilities: list[str]) -> None:
    """Told that a task is for EC2, moto no longer takes `memoryReservation` in place of `memory`."""
    _validate_containers(memory, containers, compatibilities if is_before(1) else None)


put(EC2ContainerServiceBackend, "_validate_container_defs", staticmethod(_check_containers))


@around(Service, "_validate_network", since=1)
def check_network(_original: object, service: Service, network: Mapping[str, Mapping[str, list[str]]]) -> object:
    """moto fails if there are no security groups, which are optional."""
    ec2, given = ec2_backends[service._account_id][service.region_name], network.get("awsvpcConfiguration", {})
    if not given.get("subnets"):
        raise InvalidParameterException("subnets can not be empty.")
    known = {subnet.id for subnet in ec2.describe_subnets()}
    for subnet in given["subnets"]:
        if subnet not in known:
            raise InvalidParameterException(
                f"Error retrieving subnet information for [{subnet}]: The subnet ID '{subnet}' does not exist"
                " (ErrorCode: InvalidSubnetID.NotFound)"
            )
    for group in given.get("securityGroups", []):
        if not ec2.get_security_group_from_id(group):
            raise InvalidParameterException(
                f"Error retrieving security group information for [{group}]: The security group '{group}' does not"
                " exist (ErrorCode: InvalidGroup.NotFound)"
            )
    return network


def _deploy(service: Service, request: Mapping[str, object]) -> None:
    for primary in service.deployments[:1]:
        primary.update({name: request[name] for name in DEPLOYED if name in request})
        primary.update(launchType=service.launch_type, taskDefinition=service.task_definition)


@around(EC2ContainerServiceResponse, "create_service", since=1)
def create_service(original: Callable[..., ActionResult], response: EC2ContainerServiceResponse) -> ActionResult:
    request, backend = response._get_params(), response.ecs_backend
    cluster = request.get("cluster", "default")
    if backend._get_cluster(cluster).status == "INACTIVE":
        raise ClusterNotFoundException
    # moto knows only EC2 and FARGATE.
    later = {"launchType": request.pop("launchType")} if request.get("launchType") == "EXTERNAL" else {}
    answer = original(response)
    service = backend._get_service(cluster, request["serviceName"])
    keep(service, request | later, "launchType", *SERVICE_SETTINGS)
    _deploy(service, request)
    return answer


@around(EC2ContainerServiceResponse, "update_service", since=1)
def update_service(original: Callable[..., ActionResult], response: EC2ContainerServiceResponse) -> ActionResult:
    """A service has capacity providers or a launch type. When it loses the former, the latter follows from them."""
    request = response._get_params()
    service = response.ecs_backend._get_service(request.get("cluster", "default"), request["service"].split("/")[-1])
    providers = [one["capacityProvider"] for one in getattr(service, "capacity_provider_strategy", [])]
    answer = original(response)
    if request.get("capacityProviderStrategy"):
        service.launch_type = None
    elif providers and "capacityProviderStrategy" in request:
        service.launch_type = "FARGATE" if providers[0].startswith("FARGATE") else "EC2"
    _deploy(service, request)
    return answer


@around(EC2ContainerServiceBackend, "update_cluster", since=1)
def update_cluster(original: Callable[..., Cluster], backend: EC2ContainerServiceBackend, **given: object) -> Cluster:
    cluster = original(backend, **given)
    if cluster.service_connect_defaults == {"namespace": ""}:
        cluster.service_connect_defaults = None
    return cluster


@around(CapacityProvider, "update", since=1)
def update_provider(original: Callable[..., None], provider: CapacityProvider, details: Mapping[str, object]) -> None:
    original(provider, details)
    if "managedDraining" in details:
        provider.auto_scaling_group_provider["managedDraining"] = details["managedDraining"]


@around(EC2ContainerServiceBackend, "describe_capacity_providers")
def describe_capacity_providers(
    original: Callable[..., object], backend: EC2ContainerServiceBackend, names: list[str] | None
) -> object:
    """moto fails where no names are given, which asks for all."""
    return original(backend, names or list(backend.capacity_providers))

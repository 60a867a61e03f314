"""Calls that moto lacks, and without which a stack's update could not take a database's role away again."""


def remove_role(response, database):
    from moto.core.responses import EmptyResult

    arn = response._get_param("RoleArn")
    database._associated_roles[:] = [role for role in database._associated_roles if role.role_arn != arn]
    return EmptyResult()


def remove_role_from_db_instance(response):
    return remove_role(response, response.backend.describe_db_instances(response._get_param("DBInstanceIdentifier"))[0])


def remove_role_from_db_cluster(response):
    return remove_role(response, response.backend.describe_db_clusters(response._get_param("DBClusterIdentifier"))[0])


def begin_request(environ):
    if "/rds/aws4_request" not in environ.get("HTTP_AUTHORIZATION", ""):
        return
    # Imported late, because that takes seconds.
    from moto.rds.responses import RDSResponse

    RDSResponse.remove_role_from_db_instance = remove_role_from_db_instance
    RDSResponse.remove_role_from_db_cluster = remove_role_from_db_cluster

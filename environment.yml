# The programs behind `stackyard dev` and the tests. They are installed into a per-user cache, afresh whenever this
# file changes.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - antlr4-python3-runtime=4.13.2
  - aws-sam-translator=1.108.0
  - awscli=2.36.47
  - boto3=1.43.107
  - etcd=3.4.16
  - flask=3.1.3
  - flask-cors=6.0.2
  - graphql-core=3.2.8
  - jsonpath-ng=1.8.0
  - kubernetes-client=1.34.3
  - kubernetes-helm=4.2.0
  - kubernetes-server=1.34.3
  - moto=5.1.22
  - python=3.12

import { ECR } from "@aws-sdk/client-ecr";
import type { Case } from "../case.js";
import { FIRST_TAGS, keysOf, SECOND_TAGS } from "../shared.js";

const selection = { tagStatus: "any", countType: "imageCountMoreThan", countNumber: 5 };
const LifecyclePolicyText = JSON.stringify({ rules: [{ rulePriority: 1, selection, action: { type: "expire" } }] });

export default [
  {
    type: "AWS::ECR::Repository",
    ref: /^app-subject-\w+$/,
    attributes: { RepositoryUri: /^\d{12}\.dkr\.ecr\.us-east-1\..+\/app-subject-\w+$/ },
    async observe({ client, id }) {
      const [repository] = (await client(ECR).describeRepositories({ repositoryNames: [id] })).repositories!;
      const lifecycle = await client(ECR)
        .getLifecyclePolicy({ repositoryName: id })
        .then(
          () => "set",
          ({ name }) => name,
        );
      const { tags } = await client(ECR).listTagsForResource({ resourceArn: repository!.repositoryArn });
      return { ...repository, lifecycle, tags: keysOf(tags) };
    },
    states: [
      [
        { ImageTagMutability: "IMMUTABLE", LifecyclePolicy: { LifecyclePolicyText }, Tags: FIRST_TAGS },
        { imageTagMutability: "IMMUTABLE", lifecycle: "set", tags: ["a"] },
      ],
      [
        { EmptyOnDelete: true, Tags: SECOND_TAGS },
        { imageTagMutability: "MUTABLE", lifecycle: "LifecyclePolicyNotFoundException", tags: ["b"] },
      ],
    ],
  },
] satisfies Case[];

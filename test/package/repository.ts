import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../../cli/package.js";

/** A git repository in `folder` whose one commit is the working tree, changes and all. */
export function snapshotRepository(folder: string) {
  const repository = join(folder, "stackyard.git");
  execFileSync("git", ["init", "--quiet", "--bare", "--initial-branch=main", repository]);
  const options = [
    "--git-dir",
    repository,
    "--work-tree",
    ".",
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@localhost",
  ];
  for (const command of ["add --all", "commit --quiet --no-gpg-sign --message=Snapshot"])
    execFileSync("git", [...options, ...command.split(" ")], { cwd: PACKAGE_ROOT });
  return repository;
}

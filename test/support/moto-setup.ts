import type { TestProject } from "vitest/node";
import { shareDev } from "./global-setup.js";

export default (project: TestProject) => shareDev(project, "moto");

import SkillsFs = require("skills-fs");
import { MemoryFS, type FS } from "skills-fs";
import { fs } from "skills-fs/toolkit";

const tree: SkillsFs = new SkillsFs({ mounts: [] });
export const data: Buffer = tree.read("/hello");
export const backend: FS = new MemoryFS();
export const listing: Promise<string> = fs.ls();

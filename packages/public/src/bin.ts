#!/usr/bin/env node
// Imports nothing up front: too old a Node must reach this check before it meets syntax or modules that it lacks.
const [major = 0, minor = 0] = process.versions.node.split('.').map(Number)

if (major > 22 || (major === 22 && minor >= 22)) {
  void import('@heddle/cli/main')
} else {
  console.error(`heddle needs Node 22.22 or newer, and this is Node ${process.versions.node}.`)
  process.exitCode = 1
}

#!/usr/bin/env node
// Imports nothing up front: too old a Node must reach this check before it meets syntax or modules that it lacks.
if (Number.parseInt(process.versions.node, 10) >= 26) {
  void import('@heddle/cli/main')
} else {
  console.error(`heddle needs Node 26 or newer, and this is Node ${process.versions.node}.`)
  process.exitCode = 1
}

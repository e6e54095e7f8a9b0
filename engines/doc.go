// Package engines defines what a wake-word engine is, and keeps the registry of them.
//
// Three ideas carry the rest:
//
//   - An [Engine] takes frames of audio and gives a score for each. One that
//     only decides scores 1 or 0, and is run once for each setting. One that
//     really scores is run once, and the settings are thresholds on its scores.
//   - A [Definition] says how to describe and open one kind of engine. Its
//     package passes it to [Register] from init. Importing engines/all
//     registers the ones that come with piwwbench.
//   - A [Spec] is how a user asks for an engine: "snowboy:setting=0.4/0.5".
//
// The example is a whole engine, and engines/enginetest tests one. Benchmarks
// never open an engine in their own process: see engines/worker.
//
// An engine whose work is done in other processes must say so with [Measured],
// or its cost would pass for nothing. One that is a service is also a [Remote].
package engines

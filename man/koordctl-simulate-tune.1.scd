koordctl-simulate-tune(1)

# NAME

koordctl-simulate-tune - search for a better scheduler configuration

# SYNOPSIS

*koordctl simulate tune* *-f* _PATH_... [*--config* _START_] *--goal* _GOAL_ *--write-config* _FILE_ [_OPTIONS_]

# EXAMPLES

```
koordctl simulate tune -f "$(koordctl --examples)/tune" --goal nvidia.com/gpu --budget 200 --write-config tuned.yaml
```

# DESCRIPTION

*tune* searches from one scheduler configuration, the _start_, for one that does better at a goal. The start is the file
of *--config*, or else the input's configuration, or else kube-scheduler's default.

It runs the input with many configurations, on all cores. It takes the best, and takes back each change that the gain
does not need. Then it runs that and the start in pairs, with seeds and orders that the search did not see. The report
has only the figures of those pairs.

The result is written if it beats the start beyond the noise, by Student's t at 99% confidence. Otherwise the gain is
reported as none, and the start is written. The same holds if the result fails an expectation more often than the start,
or if it wins in shuffled orders and loses in the given one. Where leaving pods out would help the goal, as with *nodes*,
the result must also leave no more pods without a node than the start does.

What is written is a KubeSchedulerConfiguration with all that the start has, but for its comments. If no pod is pending,
the running ones are placed afresh.

## Goals

*placed*
	The fewest pods without a node. In a replay, the fewest that never run.

*nodes*
	The fewest nodes that hold pods. In a replay, the fewest node-hours.

*wait*
	The shortest mean wait in a replay.

*cost*
	The lowest cost of the pools of *--autoscale*, each of which needs a price. In a replay, that is the cost over its
	duration. Otherwise it is the cost of an hour of the nodes that hold pods, or of each pool's minimum.

A resource, such as *nvidia.com/gpu*
	The largest share of it allocated, or with *--autoscale*, the largest amount. In a replay, the highest mean use.

Each run is a replay, as in *koordctl-simulate-replay*(1), if *--replay*, a trace or a recording is given, or if the goal
is *wait*. With the goal *cost*, it is also one if a pod or a Job has a run time in its annotations.

## What it searches

It changes only the profiles that the input's pods use, and in those:

- the weights of NodeResourcesFit and NodeResourcesBalancedAllocation, from 1 to 100 or off, and their resources;
- the scoring strategy of NodeResourcesFit, with the shapes of RequestedToCapacityRatio;
- the weights, strategies and resources of DeviceShare, NodeNUMAResource and NodeResourcesFitPlus, if the start has them;
- the weight of each other plugin whose score tells nodes apart for these pods, from 1 to 100. Reservation and
  Coscheduling keep theirs.

It scores by at most six resources: the goal's, and those of which the pods want the largest shares. It starts with the
combinations of packing, spreading and balancing, tries settings at random, and then varies and mixes the best. Raised
weights are halved for as long as the gain stays, since a high one drowns the preferences of pods.

## Interrupting it

Progress goes to standard error. SIGINT or SIGTERM ends the search, and the best so far is measured, reported and written
as usual. A second signal, over a second later, skips the measuring: the best so far is then written unchecked.

# OPTIONS

It also takes the options of *koordctl-simulate*(1). *--seed* decides what it tries and which seeds the runs have. The same
input and seed give the same bytes on any number of cores, unless the budget is a time.

*--goal* _GOAL_
	One of the goals above.

*--write-config* _FILE_
	Write the configuration here, whole or not at all: as JSON if the name ends in .json, and otherwise as YAML. It must
	not be the start's file or another input. One with extenders can be read only by its owner.

*--budget* _RUNS_|_TIME_
	The search's runs, from 2 to 1,000,000, or a duration such as 10m. A duration includes the report's runs, though they
	are never cut short, and leaves out the reading of the input. The default is 8,000,000 divided by the number of pods,
	but from 100 to 2,000 runs.

*--expect* _FILE_
	Constraints, as in *koordctl-expect*(5). Meeting them comes before the goal, so a configuration that meets more of them
	than the start is written even if the goal suffers.

*--trace* _FILE_
	Tasks with their times, as in *koordctl-trace*(5). It counts as a file of *--search-on*.

*--replay*
	Make each run a replay, by the times that the objects of *-f* have.

*--search-on* _PATH_...
	Search on several inputs in turn. Each _PATH_ is a set of objects or a trace, and makes one input together with the
	files of *-f*.

*--report-on* _PATH_...
	Measure the gain on these inputs, which the search does not see. Without it, the report has the search's inputs.

*--orders* given|shuffled|mixed
	With *given*, pods arrive as in a plain run with the run's seed. With *shuffled*, they arrive in any order; in a replay,
	the moments of arrival are dealt out anew, and pods that come together stay together. *mixed* takes turns. The
	default is *mixed*, or *given* with *--report-on*.

*--seeds* _N_
	The number of the report's pairs of runs, from 4 to 100,000. It is rounded up, so that each input and kind of order
	has as many. The default is from 12 for a large input to 50 for a small one.

*--keep* _PLUGIN_
	Leave this plugin's weight and args as they are. It may be repeated, or list several with commas.

# RESULT

*-o html* adds plots of the report's runs and of the search. The JSON is of kind TuningResult. It has the members that
*koordctl-result*(5) gives all results, and these:

*goal*, *replayed*
	The goal's *name*, the *figure* that measures it, its *unit*, and whether higher or lower is *better*; and whether the
	runs were replays.

*outcome*
	With *gain*, *meetsExpectations* or *unchecked*, the best that was found is written. With *noGain*, *leavesMorePods*,
	*failsExpectations* or *worseInGivenOrder*, the start is. *written* says which, as tuned or start, and *writtenTo* where.

*gain*
	In the goal's unit. It is 0 unless the outcome is gain.

*changes*, *rejectedChanges*
	Those that were written, or that were found and not written. Each has its *profile*, *plugin* and *setting*, the values
	*from* and *to*, and its *effect* in words. *worth* is the gain that the search's runs lost without it, or null.

*search*
	The numbers of *runs*, of *configurations*, and of those that were passed over as *notModelled*. Whether it was
	*interrupted*, and whether the result was *reduced* to the changes that it needs.

The rest is of the report's runs, and is absent if the outcome is unchecked. A _pair_ has *start*, *tuned* and *change*,
each with its *mean*, *deviation*, *lowest* and *highest*, and the *margin* within which the mean change is noise.

*result*, *unplaced*, *evictions*, *nodesInUse*
	A pair each, the first for the goal's figure. A replay has *nodeHours* in place of the last, and also
	*meanWaitSeconds* and *worstWaitSeconds*.

*sizes*
	For each *size* of task, the number of *pods* and the pair *placed*; in a replay, also *waitSeconds*.

*groups*, *runs*
	For each *input* and *order*, the pair *result*; and for each pair of runs, its *seed* and its figures *start* and
	*tuned*. A run in the given order can be repeated with that *--seed*.

# EXIT STATUS

1 if what is written fails an expectation in any of the report's runs, or is unchecked. Otherwise 0, even without a gain.
2 and 3 are as in *koordctl*(1).

# SEE ALSO

*koordctl-simulate*(1), *koordctl-simulate-diff*(1), *koordctl-simulate-replay*(1), *koordctl-expect*(5)

koordctl(1)

# NAME

koordctl - simulate a Kubernetes cluster, run Koordinator's runtime hooks, and check nodes

# SYNOPSIS

*koordctl* _COMMAND_ [_OPTIONS_]

*koordctl* *--help* | *--version* | *--examples*

*kubectl koord* _COMMAND_ [_OPTIONS_]

# EXAMPLES

*--examples* prints the directory of the example files. This cluster has a pod that does not fit:

```
koordctl simulate -f "$(koordctl --examples)/shop"  # exit 1
```

# COMMANDS

*simulate*
	Works out from files whether pods fit, and whether a release, a drain or an upgrade finishes. It also replays
	tasks over time, and tunes the scheduler's configuration. See *koordctl-simulate*(1).

*hook*
	Sets containers' cgroups and CPUs so that services and batch work can share a node, and says why a pod is throttled
	or killed. See *koordctl-hook*(1).

*health*
	Says whether a node is well, and what is wrong with it. See *koordctl-health*(1).

*device-plugin*
	Offers a node's health as a resource, so that pods avoid sick nodes. See *koordctl-device-plugin*(1).

# CONVENTIONS

Results go to standard output; logs and progress go to standard error. Colour is used only on a terminal, and not when
*NO_COLOR* is set.

*-o json* prints one object with "apiVersion": "koordctl/v1". Later releases may add members to it.

A _DURATION_ is written as in kubectl, such as 30s or 1h30m. A _TIME_ is in RFC 3339, such as 2030-01-31T08:00:00Z. A
_SELECTOR_ is a label selector, as for *kubectl -l*.

On a node, *--root* _DIR_ is put before each of the node's paths, such as /proc, /sys and /var. It is for a container
that has the node's / at _DIR_. A plain directory tree works too.

Every command takes *-h* and *--help*. *--list-options*, as its only option, prints its subcommands and options for
the shell completions: a name, a kind of value and a summary on each line, with tabs between them.

An option with an empty value is refused, because that most often comes from a shell variable that is not set.

A command uses the network only when an option, a configuration or its purpose asks for that: see
*koordctl-kubernetes*(7). The one exception is *health*, which by default asks the node's own kubelet, on the loopback,
whether it is well.

# INPUT

*-f* may be repeated. It takes a file, a directory, or *-* for standard input. A directory stands for the .json, .yaml
and .yml files under it, in sorted order, without hidden ones. Links to files and to directories are followed.

Files are JSON or YAML, in UTF-8, or in UTF-16 with a byte order mark. A document that opens with a brace and a key in
double quotes is JSON, unless a line of three dashes has come before it. Any other is YAML, and is read as kubectl
reads it.

An object with a *metadata.uid* is taken to come from a cluster, and may have the fields of a later Kubernetes. An
object without one is a manifest. For the kinds that a command reads, the names, fields and types of a manifest must be
those that the API server of Kubernetes accepts. In either, a field that looks like a misspelt or misplaced
scheduling field is refused.

No verdict is given on input that was not read whole. These are refused, with the place and the cause:

- An argument of *-f* that holds nothing. A List without items is accepted, and an empty file inside a directory is
  passed over.
- A list that is cut short or lacks some of its pages, the API server's Status or Table, and another command's error
  message.
- What has yet to be rendered: a Kustomize directory, a Helm chart, a template, a manifest of Flux or Argo CD that
  stands for other objects, and a variable that was not expanded.
- A manifest in a directory that is packed, such as web.yaml.gz.
- Two objects with no separator between them, and a key that a configuration has twice.
- A file that a later koordctl wrote in a newer format.

koordctl always notices when a JSON document, a list of kubectl's, or one of its own states and snapshots is cut short.
A series of YAML documents has no end mark, so what is left of it may be valid. In a pipeline, use *set -o pipefail*, so
that the shell reports a command that failed half way.

A message names the place of a fault. It does not quote the value, which may be a secret.

# OUTPUT FILES

A file appears whole or not at all. Links are followed, and a file that is replaced keeps its owner, group and
permissions. *-*, /dev/stdout, /dev/stderr and /dev/fd/_N_ are written to the descriptor, so a log that is being
appended to keeps its lines.

An output may not be one of the command's inputs or its other outputs, by any name. The exception is that
*--write-state* may replace a file that *-f* names. In a shared directory such as /tmp, another user's file or link is
left alone. A command that is ended by SIGKILL while it writes may leave a file _NAME_._RANDOM_.tmp.

# EXIT STATUS

Each command's page says what its verdict is, and where it departs from these.

*0*
	Done, and the verdict is good.

*1*
	Done, and the verdict is bad: a pod does not fit, a check is critical, an expectation failed, a write was refused.

*2*
	Bad usage or input. The message names the file, line, object and field. Nothing was changed.

*3*
	The command could not run, or the answer depends on something that is not modelled. The message ends in a code in
	square brackets, which stays the same from release to release. See *koordctl-codes*(7).

# THE MANUAL

*apropos koordctl* lists these pages too.

Simulating a cluster
	*koordctl-simulate*(1), *koordctl-simulate-capacity*(1), *koordctl-simulate-config*(1), *koordctl-simulate-diff*(1),
	*koordctl-simulate-drill*(1), *koordctl-simulate-pools*(1), *koordctl-simulate-replay*(1), *koordctl-simulate-shrink*(1),
	*koordctl-simulate-snapshot*(1), *koordctl-simulate-tune*(1), *koordctl-simulate-upgrade*(1)

The files of a simulation
	*koordctl-expect*(5), *koordctl-pools*(5), *koordctl-result*(5), *koordctl-steps*(5), *koordctl-trace*(5),
	*koordctl-workload-kinds*(5), *koordctl-lua*(7)

The runtime hooks
	*koordctl-hook*(1), *koordctl-hook-serve*(1), *koordctl-hook-state*(5)

Nodes' health
	*koordctl-health*(1), *koordctl-health-fleet*(1), *koordctl-device-plugin*(1), *koordctl-health*(5),
	*koordctl-health-state*(5)

For every command
	*koordctl-codes*(7), *koordctl-reasons*(7), *koordctl-kubernetes*(7)

Guides and a glossary are in the folder _docs_ of the source. The tarball has that under _share/doc/koordctl_, and the
Debian package under _/usr/share/doc/koordctl_.

koordctl(1)

# NAME

koordctl - simulate kube-scheduler, run Koordinator's runtime hooks, and check nodes

# SYNOPSIS

*koordctl* _COMMAND_ [_OPTIONS_]

*koordctl* *--help* | *--version* | *--examples*

*--examples* prints the directory of the example files.

# COMMANDS

*simulate*
	Work out what a cluster would do with a release, a drain or an upgrade, from files. See *koordctl-simulate*(1).

*hook*
	Plan, apply, undo or serve Koordinator's runtime hooks. See *koordctl-hook*(1).

*health*
	Check a node. See *koordctl-health*(1).

*device-plugin*
	Advertise a node's health to kubelet as a resource. See *koordctl-device-plugin*(1).

# CONVENTIONS

Results go to standard output; logs and progress go to standard error. Colour is used only on a terminal, and not when
*NO_COLOR* is set.

*-o json* prints one object with "apiVersion": "koordctl/v1". Later releases may add members to it.

*--root* _DIR_ is put before every host path (/proc, /sys, /var). A plain directory tree works.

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

- An argument of *-f* that holds nothing. A List without items is an answer, and an empty file inside a directory is
  passed over.
- A list that is cut short or lacks some of its pages, the API server's Status or Table, and another command's error
  message.
- What has yet to be rendered: a Kustomize directory, a Helm chart, a template, a manifest of Flux or Argo CD that
  stands for other objects, and a variable that was not expanded.
- A manifest in a directory that is packed, such as web.yaml.gz.
- Two objects with no separator between them, and a key that a configuration has twice.
- A file that a later koordctl wrote in a newer format.

A cut always shows in a JSON document, in kubectl's lists, and in koordctl's own states and snapshots. A series of YAML
documents has no end mark, so what is left of it may be valid. Let the shell report a failed command, with
*set -o pipefail*.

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

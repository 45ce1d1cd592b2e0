koordctl(1)

# NAME

koordctl - simulate kube-scheduler, run Koordinator's runtime hooks, and check nodes

# SYNOPSIS

*koordctl* _COMMAND_ [_OPTIONS_]

*koordctl* *--help* | *--version* | *--examples*

*--examples* prints the directory of the example files.

# COMMANDS

*simulate*
	Decide where pods would land, from files. See *koordctl-simulate*(1).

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

*-f* may be repeated. It takes a file, a directory, or *-* for standard input. A directory stands for the .json, .yaml
and .yml files under it, in sorted order, without hidden ones. Files are JSON or YAML, in UTF-8 or UTF-16, and YAML is
read as kubectl reads it.

*--root* _DIR_ is put before every host path (/proc, /sys, /var). A plain directory tree works.

Every command takes *-h* and *--help*. *--list-options*, as its only option, prints its subcommands and options for
the shell completions: a name, a kind of value and a summary on each line, with tabs between them.

Nothing uses the network unless asked to: see *koordctl-kubernetes*(7).

# EXIT STATUS

*0*
	Done, and the verdict is good.

*1*
	Done, and the verdict is bad: a pod does not fit, a check is critical, an expectation failed, a write was refused.

*2*
	Bad usage or input. The message names the file, line, object and field. Nothing was changed.

*3*
	The command could not run, or the input needs something that is not modelled.

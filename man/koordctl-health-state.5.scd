koordctl-health-state(5)

# NAME

koordctl-health-state - what one health sweep leaves for the next

# DESCRIPTION

The file of *--state* is one JSON object, replaced atomically after each sweep. Only its owner can read it, as
it quotes the kernel's log. Its directories are made if need be. Removing it is safe: the next run takes two samples. Give each job a file of its own.

*apiVersion*, *kind*
	*koordctl/v1* and *HealthState*. A file with other values, or that is something else, is left alone, and the command
	exits with 2. A state that is cut short or zeroed is replaced. A file that cannot be read is left alone too, and
	the checks run without it.

*bootID*
	The kernel's boot_id. A state from another boot is not used.

*samples*
	For each check that measures a rate: *nanosecondsSinceBoot*, and *counters*, a list of numbers for each device. A
	sample older than two hours is not used.

*trends*
	For each check: its *recent* statuses, the *settled* status that the device plugin and *--publish* follow, and that
	status's *message* and *culprits*.

# SEE ALSO

*koordctl-health*(1)

koordctl-health-state(5)

# NAME

koordctl-health-state - what one health sweep leaves for the next

# DESCRIPTION

The file of *--state* is one JSON object, replaced atomically after each sweep. Only its owner can read it, as
it quotes the kernel's log. Its directories are made if need be. If it is removed, the next run takes
two samples, and lasting faults and silences are forgotten. Give each job a file of its own. *health ack*,
*silence* and *unsilence* may change it while its job runs, as all writers take turns by a lock on the file.

*apiVersion*, *kind*
	*koordctl/v1* and *HealthState*. A file with other values, or that is something else, is left alone, and the command
	exits with 2. A state that is cut short or zeroed is replaced. A file that cannot be read is left alone too, and
	the checks run without it.

*bootID*
	The kernel's boot_id. Of a state from another boot, only *silences*, *findings* and *told* are used.

*samples*
	For each check that measures a rate: *nanosecondsSinceBoot*, and *counters*, a list of numbers for each device. A
	sample older than two hours is not used. A check that counts events over a *lookback* keeps its figures here too: the
	last value, the second at which it was read, and pairs of a second and a number of events. A list whose name starts
	with "lasting/" has a counter of lasting faults, and how many of them are acknowledged.

*trends*
	For each check: its *recent* statuses, the *settled* status that the device plugin and *--publish* follow, and that
	status's *message* and *culprits*.

*kernelLog*
	The *position* up to which the kernel's log has been read, when that was (*readAt*), and how far the log's clock lags
	(*clockLag*). Also the *lasting* faults, the position up to which they are *acknowledged*, and the failed devices that
	held only pods' volumes (*podDevices*). Times are in nanoseconds since the boot.

*silences*
	For each check that *health silence* has silenced: *until*, *reason* and *reopensNode*.

*findings*, *told*
	For each check that had a problem in the last sweep, and at the last run with *--on-change*: its *status*, that of
	each of its *subjects* with a problem, and whether it was *silenced*.

The last three are left out while they are empty.

# THE HISTORY

What *health history* lists is in a second file, whose name is the state's with _.history_ after it. Only a sweep that
finds a change reads or writes it, and only its owner can read it. It has *apiVersion* (*koordctl/v1*), *kind*
(*HealthHistory*) and *changes*, in which each message is cut at 300 bytes. A damaged one is replaced. Any other file of
that name is left alone, with a warning.

# SEE ALSO

*koordctl-health*(1)

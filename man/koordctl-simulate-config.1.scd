koordctl-simulate-config(1)

# NAME

koordctl-simulate-config - check a scheduler configuration, and list the plugins that it runs

# SYNOPSIS

*koordctl simulate config* [_FILE_] [_OPTIONS_]

# EXAMPLES

```
koordctl simulate config "$(koordctl --examples)/diff/pack.yaml" --kube-version 1.33
```

# DESCRIPTION

*config* checks a KubeSchedulerConfiguration as kube-scheduler would at start-up. It prints the plugins that run at each
extension point, in order and with their weights. Without _FILE_, it shows the default configuration.

# OPTIONS

*--wrapped*
	Write the configuration for kube-scheduler-simulator, in which each plugin's name ends in Wrapped. Every command also
	accepts such names as input.

*-o*, *--output* *text*|*json*|*yaml*
	The form of the result. JSON and YAML are of kind EffectiveConfig, unless *--wrapped* is given.

*--output-file*, *--kube-version*, *--feature-gates*, *--plugin*, *--assume*, *--strict*
	As in *koordctl-simulate*(1).

# EXIT STATUS

0 if kube-scheduler would accept the configuration, and 2 if it would not. With *--strict*, a warning is status 1. 3 is
as in *koordctl*(1).

# SEE ALSO

*koordctl-simulate*(1)

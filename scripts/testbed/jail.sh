#!/bin/bash
# Holds a set of namespaces and a scratch cgroup until its standard input closes, then removes every trace of them.
# Prints the files that a process writes to join the cgroups, then "ready PID".
# usage: jail.sh NAME
set -euo pipefail

root=/sys/fs/cgroup
name=$1
stage=${2:-outside}

# "MOUNT_POINT TYPE OPTIONS" for each cgroup hierarchy.
list_hierarchies() {
    findmnt --noheadings --raw --types cgroup,cgroup2 --output TARGET,FSTYPE,FS-OPTIONS | grep "^${root}[/ ]"
}

make_cgroup() {
    mkdir "$1"
    # A v1 cpuset takes no process until it has CPUs and memory nodes.
    if [[ -f $1/tasks && -f $1/cpuset.cpus ]]; then
        cat "$1/../cpuset.cpus" > "$1/cpuset.cpus"
        cat "$1/../cpuset.mems" > "$1/cpuset.mems"
    fi
}

remove_cgroups() {
    while read -r mount _; do
        # The kernel takes a moment to let go of processes that have just died.
        for _ in {1..100}; do
            [[ -d $mount/$name ]] || break
            find "$mount/$name" -depth -type d -exec rmdir {} + 2> /dev/null || sleep 0.1
        done
    done <<< "$HIERARCHIES"
}

outside() {
    HIERARCHIES=$(list_hierarchies)
    export HIERARCHIES
    trap remove_cgroups EXIT
    while read -r mount _; do
        make_cgroup "$mount/$name"
        make_cgroup "$mount/$name/system"
        echo "$mount/$name/system/cgroup.procs"
        # The processes leave the caller's memory cgroup, and so its limit.
        for limit in "$mount/$name"/memory.{max,limit_in_bytes}; do
            [[ ! -f $limit ]] || echo 4G > "$limit"
        done
    done <<< "$HIERARCHIES"
    unshare --mount --net --pid --uts --ipc --fork --kill-child "$BASH" "$0" "$name" enter_cgroups
}

enter_cgroups() {
    while read -r mount _; do echo 0 > "$mount/$name/cgroup.procs"; done <<< "$HIERARCHIES"
    exec unshare --cgroup "$BASH" "$0" "$name" inside
}

mount_cgroups() {
    umount --recursive /sys
    mount -t sysfs -o ro none /sys
    [[ $HIERARCHIES == "$root "* ]] || mount -t tmpfs none "$root"
    while read -r mount type options; do
        mkdir -p "$mount"
        if [[ $type == cgroup ]]; then
            mount -t cgroup -o "$(sed -E 's/,release_agent=[^,]*//' <<< "$options")" none "$mount"
            # "cpu,cpuacct" is also known by each of its parts.
            IFS=, read -ra parts <<< "${mount##*/}"
            for part in "${parts[@]}"; do [[ -e $root/$part ]] || ln -s "$mount" "$root/$part"; done
        else
            mount -t cgroup2 none "$mount"
        fi
        echo 0 > "$mount/system/cgroup.procs"
    done <<< "$HIERARCHIES"
    if [[ -f $root/cgroup.controllers ]]; then
        sed -E 's/[^ ]+/+&/g' "$root/cgroup.controllers" > "$root/cgroup.subtree_control"
    fi
}

# Only the network's sysctls belong to the jail. The rest are read-only, and show what the kubelet insists on.
protect_sysctls() {
    mount --bind /proc/sys /proc/sys
    mount --bind /proc/sys/net /proc/sys/net
    mount -o remount,bind,ro /proc/sys
    for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
        kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
        file=$(mktemp -p /run)
        echo "${setting#*=}" > "$file"
        mount --bind "$file" "/proc/sys/${setting%=*}"
    done
}

inside() {
    read -r pid_outside _ < /proc/self/stat
    mount -t proc none /proc
    mount_cgroups
    for directory in /run /var/lib /var/log; do mount -t tmpfs -o mode=755 none "$directory"; done
    protect_sysctls
    # As under systemd. unshare has already cut these mounts off from the machine's.
    mount --make-rshared /
    ip link set lo up
    echo "ready $pid_outside"
    # As process 1, this shell reaps orphans while it waits.
    cat > /dev/null
}

"$stage"

#!/bin/bash
# Holds a set of namespaces and a scratch cgroup until its standard input closes, then removes every trace of them.
# Prints the files that a process writes to join the cgroups, then "ready PID".
# usage: jail.sh NAME shell|systemd, where the second word says what runs as process 1
set -euo pipefail

root=/sys/fs/cgroup
name=$1
init=$2
stage=${3:-outside}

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

# Where the jail's own processes live, in a hierarchy of the type $1. On v1, systemd removes cgroups that are not its own.
home_cgroup() {
    case $init-$1 in
        systemd-cgroup) echo . ;;
        systemd-cgroup2) echo init.scope ;;
        *) echo system ;;
    esac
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
    while read -r mount type _; do
        make_cgroup "$mount/$name"
        home=$mount/$name/$(home_cgroup "$type")
        [[ -d $home ]] || make_cgroup "$home"
        echo "$home/cgroup.procs"
        # The processes leave the caller's memory cgroup, and so its limit.
        for limit in "$mount/$name"/memory.{max,limit_in_bytes}; do
            [[ ! -f $limit ]] || echo 4G > "$limit"
        done
    done <<< "$HIERARCHIES"
    # unshare complains when its child is killed, so only the child keeps the standard error.
    read -r pid < <(unshare --mount --net --pid --uts --ipc --fork --kill-child \
        "$BASH" "$0" "$name" "$init" enter_cgroups < /dev/null 3>&2 2> /dev/null)
    echo "ready $pid"
    cat > /dev/null
    kill -KILL "$pid"
    wait $! || true
}

enter_cgroups() {
    exec 2>&3 3>&-
    while read -r mount _; do echo 0 > "$mount/$name/cgroup.procs"; done <<< "$HIERARCHIES"
    exec unshare --cgroup "$BASH" "$0" "$name" "$init" inside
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
        echo 0 > "$mount/$(home_cgroup "$type")/cgroup.procs"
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

# systemd gets an /etc and a /dev of its own, and none of the machine's units or generators.
prepare_for_systemd() {
    local private=/run/.private
    mkdir -p $private/{etc,work,dev}
    mount -t overlay -o lowerdir=/etc,upperdir=$private/etc,workdir=$private/work none /etc
    rm -f /etc/hostname
    systemd-id128 new > /etc/machine-id
    for directory in /etc/systemd /{usr/local/,}lib/systemd/system{,-generators,-environment-generators,-shutdown}; do
        [[ ! -d $directory ]] || mount -t tmpfs -o mode=755 none "$directory"
    done
    cp "$(dirname "$0")"/units/* /lib/systemd/system

    mount -t tmpfs -o mode=755 none $private/dev
    cp -a /dev/{null,zero,full,random,urandom,tty,kmsg} $private/dev
    mkdir $private/dev/{pts,shm}
    ln -s pts/ptmx $private/dev/ptmx
    touch $private/dev/console
    mount --bind $private/dev /dev
    mount -t devpts -o newinstance,ptmxmode=666 none /dev/pts
}

inside() {
    read -r pid_outside _ < /proc/self/stat
    mount -t proc none /proc
    mount_cgroups
    for directory in /run /var/lib /var/log; do mount -t tmpfs -o mode=755 none "$directory"; done
    protect_sysctls
    [[ $init != systemd ]] || prepare_for_systemd
    # As under systemd. unshare has already cut these mounts off from the machine's.
    mount --make-rshared /
    ip link set lo up
    echo "$pid_outside"
    if [[ $init == systemd ]]; then
        exec env -i container=other /lib/systemd/systemd --system --unit=multi-user.target --log-target=console \
            &>> /dev/console
    fi
    # As process 1, this shell reaps orphans while it waits.
    sleep infinity
}

"$stage"

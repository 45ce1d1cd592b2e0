scdoc = find_program('scdoc', required: get_option('man'))
if not scdoc.found()
  subdir_done()
endif

pages = [
  'koordctl.1',
  'koordctl-codes.7',
  'koordctl-device-plugin.1',
  'koordctl-expect.5',
  'koordctl-health.1',
  'koordctl-health.5',
  'koordctl-health-fleet.1',
  'koordctl-health-state.5',
  'koordctl-hook.1',
  'koordctl-hook-serve.1',
  'koordctl-hook-state.5',
  'koordctl-kubernetes.7',
  'koordctl-lua.7',
  'koordctl-pools.5',
  'koordctl-reasons.7',
  'koordctl-result.5',
  'koordctl-simulate.1',
  'koordctl-simulate-capacity.1',
  'koordctl-simulate-config.1',
  'koordctl-simulate-diff.1',
  'koordctl-simulate-drill.1',
  'koordctl-simulate-pools.1',
  'koordctl-simulate-replay.1',
  'koordctl-simulate-shrink.1',
  'koordctl-simulate-snapshot.1',
  'koordctl-simulate-tune.1',
  'koordctl-simulate-upgrade.1',
  'koordctl-steps.5',
  'koordctl-trace.5',
  'koordctl-workload-kinds.5',
]

foreach page : pages
  programs += custom_target(
    input: page + '.scd', output: page, command: scdoc, feed: true, capture: true,
    install: true, install_dir: get_option('mandir') / 'man' + page.split('.')[-1],
  )
endforeach

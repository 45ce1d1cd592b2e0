# All paths are under the prefix, so that an install without root works.
install_data('completions/koordctl.bash', install_dir: get_option('datadir') / 'bash-completion/completions',
             rename: 'koordctl')
install_data('completions/_koordctl', install_dir: get_option('datadir') / 'zsh/site-functions')

units = ['systemd/koordctl-health.service', 'systemd/koordctl-health.timer']
if has_grpc
  units += ['systemd/koordctl-device-plugin.service', 'systemd/koordctl-hook.service']
endif
install_data(units, install_dir: 'lib/systemd/system')

install_subdir('../examples', install_dir: examples_dir, strip_directory: true)

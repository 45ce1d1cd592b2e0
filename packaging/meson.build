# All paths are under the prefix, so that an install without root works.
install_data('completions/koordctl.bash', install_dir: get_option('datadir') / 'bash-completion/completions',
             rename: 'koordctl')
install_data('completions/_koordctl', install_dir: get_option('datadir') / 'zsh/site-functions')

units = ['systemd/koordctl-health.service', 'systemd/koordctl-health.timer']
if has_grpc
  units += ['systemd/koordctl-device-plugin.service', 'systemd/koordctl-hook.service']
endif
install_data(units, install_dir: 'lib/systemd/system')

# kubectl runs this as `kubectl koord`.
install_symlink('kubectl-koord', pointing_to: 'koordctl', install_dir: get_option('bindir'))
install_data('ci/gate', 'ci/koordctl.gitlab-ci.yml', install_dir: get_option('datadir') / 'koordctl/ci')

install_subdir('../examples', install_dir: examples_dir, strip_directory: true)

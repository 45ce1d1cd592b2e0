# bash completion for koordctl. The commands and options come from the program itself, so they cannot go stale.

_koordctl() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  # bash splits --name=value into three words.
  if [[ $current == = ]]; then
    current=
  elif [[ $previous == = ]]; then
    previous=${COMP_WORDS[COMP_CWORD - 2]}
  fi

  local word command=() after_option=false
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $word == -- ]] && { compopt -o default 2>/dev/null; return; }
    [[ $word == -* ]] && after_option=true
    $after_option || command+=("$word")
  done

  local name value wanted=- names=()
  while IFS=$'\t' read -r name value _; do
    [[ $name == "$previous" ]] && wanted=$value
    if [[ $name == -* ]]; then
      [[ $current == -* ]] && names+=("$name")
    else
      $after_option || names+=("$name")
    fi
  done < <("${COMP_WORDS[0]/#\~/$HOME}" "${command[@]}" --list-options 2>/dev/null)

  case $wanted in
    -) mapfile -t COMPREPLY < <(compgen -W "${names[*]}" -- "$current") ;;
    DIR) compopt -o filenames 2>/dev/null; mapfile -t COMPREPLY < <(compgen -d -- "$current") ;;
    FILE | PATH | RESULT) compopt -o filenames 2>/dev/null; mapfile -t COMPREPLY < <(compgen -f -- "$current") ;;
    *'|'*) mapfile -t COMPREPLY < <(compgen -W "${wanted//|/ }" -- "$current") ;;
    *) COMPREPLY=() ;;
  esac
}

complete -F _koordctl koordctl

# Types each line and a Tab into an interactive shell, and prints what the line has become:
#   zsh press_tab.zsh bash|zsh LINE...
# The shell finds its completions in the usual way, or under $PREFIX.
zmodload zsh/zpty
export TERM=dumb PS1= HISTFILE=/dev/null

if [[ $1 == bash ]]; then
  zpty shell bash --norc -i
  [[ -z $PREFIX ]] || zpty -w shell 'XDG_DATA_DIRS=$PREFIX/share'
  zpty -w shell 'source /usr/share/bash-completion/bash_completion'
  zpty -w shell 'show() { echo "<""<$READLINE_LINE>"">"; READLINE_LINE=; }; bind -x "\"\C-t\": show"'
else
  zpty shell zsh -f -i
  [[ -z $PREFIX ]] || zpty -w shell 'fpath=($PREFIX/share/zsh/site-functions $fpath)'
  zpty -w shell 'autoload compinit; compinit -u -D; bindkey -e; unsetopt auto_list'
  zpty -w shell 'show() { echo "<""<$BUFFER>"">"; BUFFER=; }; zle -N show; bindkey "^T" show'
fi
zpty -w shell 'echo "REA""DY"'
zpty -r shell screen '*READY*'

for line in "${@:2}"; do
  zpty -w -n shell "$line"$'\t\C-t'
  zpty -r shell screen '*<<*>>*'
  print -r -- "${${screen##*<<}%%>>*}"
done
zpty -d shell

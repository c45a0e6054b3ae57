#!/bin/sh
# The agent on a worker. An edit counts as kept once a checkpoint after it has succeeded.
cat > /dev/null
[ "$CREWTAB_MODE" = triage ] && exec echo '{"actions":[]}'
echo "$CREWTAB_TASK" >> "$HOME/starts"

# One that is frozen with its machine does nothing, and is ended when that wakes.
before=$(cat "$HOME/$CREWTAB_TASK.pid" 2> /dev/null)
if [ -n "$before" ] && ps -ww -o stat=,command= -p "$before" | grep -v '^T' | grep -qF "$0"; then
  echo "$CREWTAB_TASK" >> "$HOME/overlaps"
fi
echo $$ > "$HOME/$CREWTAB_TASK.pid"
[ "$CREWTAB_MODE" = review ] && { crewtab approve "$CREWTAB_TASK"; exit; }

mark="$CREWTAB_TASK-$$-$(date +%s)."
echo "$mark" >> "$CREWTAB_TASK.txt"
crewtab checkpoint "$CREWTAB_TASK" --done "$mark" && echo "$mark" | tee -a "$HOME/edits" >> "$HOME/checkpoints"
for second in 1 2 3 4; do echo "$second"; sleep 1; done
crewtab done "$CREWTAB_TASK" --summary "$mark"

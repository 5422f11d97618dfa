# What each script is given. $G is the binary, and $D a scratch folder that holds the repository.

# object KIND NAME SPEC-LINE...
object() {
  printf '%s\n' 'apiVersion: container.cnrm.cloud.google.com/v1beta1' "kind: $1" 'metadata:' "  name: $2" '  namespace: shop' \
    '  annotations:' '    cnrm.cloud.google.com/project-id: shop-prod' 'spec:'
  printf '  %s\n' 'location: europe-west1' "${@:3}"
}

# cluster NAME
cluster() { object ContainerCluster "$1" 'initialNodeCount: 1'; }

# pool NAME CLUSTER [NODES]
pool() { object ContainerNodePool "$1" 'clusterRef:' "  name: $2" "nodeCount: ${3:-1}" 'nodeConfig:' '  machineType: e2-standard-4'; }

save() { git add --all && git commit --quiet --message saved; }

# noticed ARGUMENT... succeeds if the plan has a call, a gap or a new warning, or is refused with a message.
noticed() {
  "$G" plan "$@" --output json --fail-on warning --require-complete >"$D/plan.json" 2>"$D/errors"
  case $? in
    0) grep --quiet '"rpc"' "$D/plan.json" ;;
    1) true ;;
    *) grep --quiet '^gkeplan:' "$D/errors" ;;
  esac
}

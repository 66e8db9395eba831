# What unseen libraries do. The first entry whose `packages` matches an import path applies; in it, the first key of
# `functions` that matches a function's or method's name overrides `default`. Patterns are whole-string regular
# expressions. A value that a library returns counts as that library's own, so chained calls stay in one entry.
# A package that no entry matches may change what it is given, and call its functions and exported methods.
# library.py explains each field.

# The standard library

- packages: fmt
  default: {access: ignores, methods: [String, Error, Format, GoString]}
  functions:
    Sprintf: {computes: format}
    Errorf: {computes: error}
    "(Ss|Fs|S)can.*": {access: fills}
    "Fprint.*": {methods: [String, Error, Format, GoString, Write]}
- packages: errors|github.com/pkg/errors|go.uber.org/multierr|github.com/hashicorp/go-multierror|k8s.io/apimachinery/pkg/util/errors|github.com/awslabs/operatorpkg/serrors
  default: {access: ignores}
  functions:
    "New|Errorf": {computes: error}
    "As|AsType": {access: fills, computes: error-as}
    "Cause|Unwrap|Errors": {access: keeps}
    AppendInto: {access: fills, signal: appends-error}
    "AppendInvoke|AppendFunc": {access: calls}
    Is: {computes: other-error}
- packages: os
  default: {access: ignores}
  functions:
    Exit: {exits: always}
    "Setenv|Unsetenv|Clearenv": {signal: sets-env}
    Getenv: {setting: {source: env, name: 0}}
    LookupEnv: {setting: {source: env, name: 0}}
- packages: strings|bytes|strconv|path|path/filepath|regexp|unicode(/.*)?|math(/.*)?|net/url|time|encoding/(base64|hex)|hash(/.*)?|runtime(/debug)?
  default: {access: ignores}
  functions:
    ".*Func(Seq)?|Map|Walk.*|SetFinalizer|AddCleanup": {access: reads}
    Split: {computes: split}
    ToLower: {computes: lower}
    Contains: {computes: contains}
    "ParseBool|Atoi|ParseInt|ParseFloat|ParseDuration": {computes: parse}
    FormatBool: {computes: format-bool}
    Sleep: {signal: waits}
    "WriteTo|ReadFrom": {access: calls}
  constants: {Nanosecond: 1, Microsecond: 1000, Millisecond: 1000000, Second: 1000000000, Minute: 60000000000, Hour: 3600000000000}
- packages: sort
  default: {access: reads, methods: [Len, Less, Swap]}
- packages: context
  default: {access: reads}
  functions:
    WithValue: {context: store}
    Value: {context: load}
- packages: unique|sync(/atomic)?|container/(list|ring)|golang.org/x/sync/.*
  default: {access: keeps}
  functions:
    "(Store|Swap|CompareAndSwap|Add|And|Or)(Int|Uint|Pointer).*": {access: fills}
    "Once(Func|Values?)": {access: reads, carries: true, computes: first}
    "Go|TryGo": {signal: collects}
    Wait: {signal: joins}
- packages: reflect
  default: {access: fills}
  functions:
    "DeepEqual|TypeOf|TypeFor": {access: ignores}
    "Call|CallSlice": {gap: a function is called by reflection}
- packages: (text|html)/template
  default: {into_fields: true}
- packages: plugin
  functions:
    Open: {gap: a plugin is loaded at run time}
- packages: encoding/.*|sigs.k8s.io/yaml|k8s.io/apimachinery/pkg/util/(json|yaml)|gopkg.in/(yaml|gcfg).*|go.yaml.in/.*|github.com/pelletier/go-toml.*|github.com/(imdario|darccio)/mergo|dario.cat/mergo|github.com/mitchellh/mapstructure
  default: {access: fills, into_fields: true, methods: [UnmarshalJSON, UnmarshalText, UnmarshalYAML, Read]}
  functions:
    Merge: {changes_first_only: true}
    "Marshal.*|Encode|NewEncoder": {access: ignores, methods: [MarshalJSON, MarshalText, MarshalYAML, Write]}
- packages: net/http
  functions:
    "Handle|HandleFunc|ListenAndServe|ListenAndServeTLS|Serve|Server": {access: reads, root: handler, methods: [ServeHTTP]}
    HandlerFunc: {access: ignores, carries: true}
    Error: {access: ignores}
- packages: github.com/(gorilla/mux|go-chi/chi|gin-gonic/gin|labstack/echo|julienschmidt/httprouter|gofiber/fiber)(/v\d+)?
  functions:
    "(?i:get|post|put|patch|delete|head|any|use|mount|method|handle.*)": {access: reads, root: handler, methods: [ServeHTTP]}
- packages: google.golang.org/grpc
  functions:
    RegisterService: {root: handler}
    "(Service|Method|Stream)Desc|\\[\\]": {access: ignores}
- packages: github.com/aws/aws-lambda-go/lambda
  functions:
    "Start.*": {root: handler}

# Generic helpers, whose results are made of their arguments

- packages: github.com/samber/lo(/parallel|/mutable)?
  default: {access: reads, carries: true}
  functions:
    "Must\\d?": {computes: first, exits: on-error}
    ToPtr: {computes: pointer}
    FromPtr: {computes: pointee}
    FromPtrOr: {computes: pointee-or}
    Ternary: {computes: ternary}
    IsNil: {computes: is-nil}
    IsEmpty: {computes: is-zero}
    IsNotEmpty: {computes: not-zero}
    "Map|UniqMap|MapToSlice": {computes: map, each: true}
    FilterMap: {computes: filter-map, each: true}
    FlatMap: {computes: flat-map, each: true}
    Filter: {computes: filter, each: true}
    Find: {computes: find, each: true}
    "ContainsBy|SomeBy": {computes: any, each: true}
    "Reject|UniqBy|PickBy|OmitBy": {computes: subset, each: true}
    "ForEach|SliceToMap|Associate|KeyBy|GroupBy": {computes: as-many, each: true}
    Times: {times: 0}
    NoneBy: {computes: none, each: true}
    "Chunk|MapValues|MapKeys": {computes: as-many}
    "Uniq|Compact|Without|ToSlicePtr|Shuffle|Reverse|OmitByKeys|PickByKeys": {computes: subset}
    CoalesceOrEmpty: {computes: coalesce}
    LastOr: {computes: last}
    Keys: {computes: keys}
    Values: {computes: values}
    Assign: {computes: merge}
    Contains: {computes: contains}
    ErrorsAs: {access: keeps, carries: false, computes: error-as}
    "(If|ElseIf|Else|Switch|Case|Default)F?|T\\d|Zip\\d|Entries|ToPairs|Async\\d?|New.*|Synchronize|Empty":
      {access: keeps, carries: false}
    "Fill|Replace.*": {access: fills}
- packages: (golang.org/x/exp/)?(slices|maps)|cmp
  default: {access: reads, carries: true}
  functions:
    Contains: {computes: contains}
    "ContainsFunc": {computes: any, each: true}
    Clone: {computes: subset}
    Chunk: {computes: as-many}
    Or: {computes: coalesce}
    "Copy|Insert|Replace|Delete.*|Compact.*": {access: fills}
- packages: k8s.io/utils/(ptr|pointer)|knative.dev/pkg/ptr
  default: {access: reads, carries: true}
  functions:
    "To|(String|Bool|Int|Int32|Int64|Float64|Duration)(Ptr)?": {computes: pointer}
    ".*Value": {computes: pointee}
    ".*Deref": {computes: pointee-or}
- packages: (.*/)?(aws-sdk-go(-v2)?/aws|smithy-go/ptr)
  default: {access: reads}
  functions:
    "String|Bool|Int|Int32|Int64|Float64": {computes: pointer}
    "To(String|Bool|Int|Int32|Int64)|(String|Bool|Int|Int32|Int64)Value": {computes: pointee}
    "StringSlice|StringValueSlice|ToStringSlice": {computes: first}
    "Config|NewCredentialsCache": {methods: [Retrieve, ResolveEndpoint, EndpointFor, Do, ShouldRetry]}
- packages: k8s.io/apimachinery/pkg/util/sets
  default: {access: keeps}
  functions:
    "New|NewString": {computes: set}
    "Set|String|Int\\d*": {access: fills}
    Has: {access: ignores, computes: contains}
    "Delete|Len|Has(All|Any)|Equal": {access: ignores}
- packages: github.com/patrickmn/go-cache|github.com/hashicorp/golang-lru.*|k8s.io/utils/lru|k8s.io/apimachinery/pkg/util/cache
  default: {access: keeps}
- packages: github.com/avast/retry-go.*|k8s.io/client-go/util/retry|github.com/cenkalti/backoff.*
  default: {access: reads, carries: true}
- packages: github.com/mitchellh/hashstructure.*|k8s.io/utils/clock|github.com/google/(uuid|go-cmp/.*)|k8s.io/apimachinery/pkg/(api/(equality|resource|validation)|labels|fields|types|util/(uuid|intstr|validation.*)|runtime/schema)|github.com/go-playground/validator.*
  default: {access: ignores}

# Settings

- packages: flag|github.com/spf13/pflag
  default: &flags {access: reads}
  functions: &flag-functions
    "(Bool|String|U?[Ii]nt\\d*|Float\\d+|Duration)(Slice|Array|To\\w+?)?Var": {setting: {target: 0, name: 1, default: 2}}
    "(Bool|String|U?[Ii]nt\\d*|Float\\d+|Duration)(Slice|Array|To\\w+?)?VarP": {setting: {target: 0, name: 1, short: 2, default: 3}}
    "(Bool|String|U?[Ii]nt\\d*|Float\\d+|Duration)(Slice|Array|To\\w+?)?P": {setting: {name: 0, short: 1, default: 2}}
    "(Bool|String|U?[Ii]nt\\d*|Float\\d+|Duration)(Slice|Array|To\\w+?)?": {setting: {name: 0, default: 1}}
    "Var|VarP|VarPF": {setting: {target: 0, name: 1}}
    "(Bool)?Func": {setting: {name: 0}}
    "Get(Bool|String|U?[Ii]nt\\d*|Float\\d+|Duration)(Slice|Array)?": {setting: {source: lookup, name: 0}}
    ".+VarP?": {access: fills, signal: unread-flag}
    "(IP|Count|Bytes).*": {signal: unread-flag}
    Set: {signal: sets-flag}
    "Parse|ParseFlags|Execute.*": {signal: parses}
    CheckErr: {exits: on-error}
- packages: github.com/spf13/cobra
  default: {access: reads, fatal_errors: true}
  functions: *flag-functions
- packages: (gopkg.in|github.com)/alecthomas/kingpin.*
  default: {access: fills}
  functions:
    "(Bool|Strings?|U?[Ii]nt\\d*|Float\\d*|Duration|Enums?)Var": {setting: {source: chain, target: 0}}
    "Bool|Strings?|U?[Ii]nt\\d*|Float\\d*|Duration|Enums?": {setting: {source: chain}}
    "Fatal.*": {exits: on-error}
    Parse: {signal: parses}
- packages: github.com/urfave/cli(/v\d+)?
  default: {fatal_errors: true}
- packages: github.com/alecthomas/kong
  default: {access: fills, fatal_errors: true, into_fields: true, methods: [Run, Validate, BeforeApply, AfterApply, Decode]}
- packages: github.com/(joho/godotenv|subosito/gotenv)
  default: {access: ignores, signal: sets-env}
- packages: k8s.io/component-base/cli/flag
  functions:
    InitFlags: {signal: parses}
    NewMapStringBool: {access: reads, setting: {source: entries, target: 0}}
- packages: knative.dev/pkg/configmap
  default: {access: reads}
  functions:
    "As(Bool|String|Int\\d*|Float\\d+|Duration)": {setting: {source: config-map, name: 0, target: 1}}
    "As.*": {access: fills}
    Constructors: {results: store}
    UntypedLoad: {results: load}
    ParseFunc: {replaces_source: true, setting: {source: config-map, name: 0, target: 1}}
- packages: (sigs.k8s.io/karpenter|github.com/aws/karpenter-core)/pkg/operator/options
  functions:
    BoolVarWithEnv: {access: reads, replaces_source: true, setting: {target: 0, name: 1, env: 2, default: 3}}

# Loggers

- packages: log(/slog)?|k8s.io/klog.*|github.com/(golang/glog|sirupsen/logrus|go-logr/.*|rs/zerolog.*)|go.uber.org/zap.*|knative.dev/pkg/logging|sigs.k8s.io/controller-runtime/pkg/log(/zap)?
  default: {access: ignores, methods: [String, Error]}
  functions:
    "(Fatal|Panic|Exit)(f|ln|w|Depth)?|FlushAndExit": {exits: always, logs: true}
    "(Error|Warn|Warning|Info|Print|Debug)(f|ln|w|S|Context)?|Msgf?": {logs: true}
    "AddHook|Hooks?|(Register|Defer)ExitHandler|SetOutput|Output|New|NewCore|NewTee|AddSync|WrapCore|New(Text|JSON)Handler":
      {access: calls}
    "InitFlags|BindFlags": {signal: unread-flag}

# Kubernetes

- packages: k8s.io/apimachinery/pkg/api/errors
  default: {access: ignores}
  functions:
    "Is.*": {computes: other-error}
- packages: k8s.io/apimachinery/pkg/api/meta
  functions:
    SetStatusCondition: {access: fills, signal: standard-condition}
    IsStatusConditionTrue: {signal: is-true}
    IsStatusConditionFalse: {signal: is-false}
- packages: k8s.io/client-go/tools/cache
  functions:
    "AddEventHandler.*|ResourceEventHandler(Detailed)?Funcs": {root: handler}
- packages: k8s.io/api/.*|k8s.io/apimachinery/pkg/apis/meta/v1
  default: {access: ignores}
  constants: {LabelTopologyRegion: topology.kubernetes.io/region, LabelTopologyZone: topology.kubernetes.io/zone}
- packages: k8s.io/apimachinery/pkg/util/wait
  default: {access: reads, carries: true}
  functions:
    "(Jitter|NonSliding|Backoff)?Until(WithContext)?|Forever": {root: loop}
    "Poll.*|ExponentialBackoff.*": {signal: times-out}
- packages: k8s.io/apimachinery/pkg/util/runtime
  default: {access: ignores}
  functions:
    Must: {exits: on-error}
    HandleError: {logs: true}
- packages: k8s.io/client-go/util/workqueue
  default: {access: keeps}
  functions:
    ParallelizeUntil: {times: 2}
    "AddRateLimited|AddAfter": {signal: requeues}
- packages: k8s.io/client-go/tools/(record|events)
  default: {access: ignores}
- packages: k8s.io/client-go/kubernetes(/.*)?
  default: {access: fills}
  functions: &kubernetes-writes
    Create: {verb: create}
    "Update|UpdateStatus": {verb: update}
    "Patch|Apply": {verb: patch}
    "Delete|DeleteAllOf": {verb: delete}
    "Evict|EvictV1": {verb: evict}
- packages: k8s.io/(apimachinery/pkg/runtime|client-go/kubernetes/scheme)
  default: {access: keeps}
- packages: sigs.k8s.io/controller-runtime/pkg/(controller/controllerutil|metrics|client/apiutil)|github.com/prometheus/.*
  default: {access: reads, methods: [Collect, Describe]}
- packages: sigs.k8s.io/controller-runtime(/.*)?
  functions:
    "Complete|Build|New|NewTyped|NewUnmanaged|Options": {access: reads, root: controller, methods: [Reconcile]}
    Add: {access: reads, root: controller, fatal_errors: true, methods: [Start, Warmup, NeedLeaderElection]}
    "AsReconciler|Func|RunnableFunc": {access: ignores, carries: true}
    "Register|Webhook|Admission|WithValidator|WithDefaulter|WithCustomValidator|WithCustomDefaulter": {root: handler}
    TerminalError: {access: ignores, signal: terminal}
    "For|Owns": {access: keeps, signal: watches}
    Watches: {signal: watches}
    "Get|List|IndexField": {access: fills}
    Create: {access: fills, verb: create}
    Update: {access: fills, verb: update}
    "Patch|Apply": {access: fills, verb: patch}
    "Delete|DeleteAllOf": {access: fills, verb: delete}
    "Result|Request|Ignore.*|Merge.*|StrategicMerge.*|ObjectKey.*|Matching.*|With(Values|Name)|Info|V": {access: ignores}
    "Error": {access: ignores, logs: true}
    "Get[A-Z].*|Named": {access: reads}
- packages: github.com/awslabs/operatorpkg/singleton
  default: {access: ignores, carries: true}
  functions:
    Source: {carries: false, signal: fires-once}
- packages: github.com/awslabs/operatorpkg/option
  functions:
    Resolve: {access: reads, computes: options}
- packages: github.com/awslabs/operatorpkg/status|knative.dev/pkg/apis
  default: {access: reads}
  functions:
    "NewReadyConditions|NewLivingConditionSet": {signal: readiness}
    "SetTrue|SetTrueWithReason|MarkTrue": {signal: condition-true}
    "SetFalse|SetUnknown|SetUnknownWithReason|MarkFalse|MarkUnknown": {signal: condition-false}
    "Set|SetCondition": {signal: standard-condition}
    "Get|GetCondition|Root|GetTopLevelCondition": {signal: gets-condition}
    IsTrue: {signal: is-true}
    IsFalse: {signal: is-false}
    IsUnknown: {signal: is-unknown}
    IsHappy: {signal: is-ready}
  constants: {ConditionReady: Ready}
- packages: github.com/awslabs/operatorpkg/(object|metrics|reasonable|reconciler|aws/middleware)
  default: {access: reads}
  functions:
    "AsReconciler.*": {access: ignores, carries: true}
- packages: knative.dev/pkg/webhook/.*
  default: {access: reads, root: handler, methods: [Validate, SetDefaults, ConvertTo, ConvertFrom]}

# Handed the AWS configuration, but make no call of their own

- packages: github.com/jonathan-innis/aws-sdk-go-prometheus.*
  default: {access: reads, carries: true}
- packages: (.*/)?aws-sdk-go-v2/service/\w+/types
  default: {access: ignores}
# A helper of the SDK that sdk.yaml does not describe may make calls of its own.
- packages: (.*/)?aws-sdk-go(-v2)?/(service/\w+/(?!types|\w+iface|s3manager|s3crypto|rdsutils)|feature/(?!ec2/imds|s3/|rds/auth)).*
  default: {access: reads, modelled: false}
  functions:
    "Unmarshal.*": {access: fills}
- packages: (.*/)?(aws-sdk-go(-v2)?|smithy-go)(/.*)?
  default: {access: reads, methods: [Read, Write, WriteAt, Retrieve, Do, ResolveEndpoint, IsErrorRetryable, RetryDelay, GetRetryToken, HandleInitialize, HandleSerialize, HandleBuild, HandleFinalize, HandleDeserialize]}
  functions:
    "Unmarshal.*": {access: fills}
    "ErrorCode|Code": {computes: error-code}
    ErrorFault: {computes: error-fault}

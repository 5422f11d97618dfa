package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/types/known/emptypb"
)

// The generator talks to a provider as Terraform does, in version 5 of the plugin protocol. That takes
// a second for each release, and lets it plan made-up values, which Terraform would first validate.

const handshake = "TF_PLUGIN_MAGIC_COOKIE=d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2"

// plugin is a running provider.
type plugin struct {
	connection *grpc.ClientConn
	stop       func()
}

// startPlugin gives the provider no credentials, and a proxy on loopback that refuses every request.
func startPlugin(ctx context.Context, program, home string) (*plugin, error) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	ctx, kill := context.WithCancel(ctx)
	command := exec.CommandContext(ctx, program)
	command.Env = []string{handshake, "PLUGIN_PROTOCOL_VERSIONS=5", "HOME=" + home, "TMPDIR=" + home,
		"GOOGLE_PROJECT=example", "GOOGLE_OAUTH_ACCESS_TOKEN=none",
		"HTTPS_PROXY=" + proxy.URL, "HTTP_PROXY=" + proxy.URL, "GCE_METADATA_HOST=" + proxy.Listener.Addr().String()}
	p := &plugin{}
	p.stop = func() {
		if p.connection != nil {
			_ = p.connection.Close()
		}
		kill()
		_ = command.Wait() // it was killed
		proxy.Close()
	}
	if err := p.connect(command); err != nil {
		p.stop()
		return nil, err
	}
	return p, nil
}

func (p *plugin) connect(command *exec.Cmd) error {
	greetings, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	greeting, _ := bufio.NewReader(greetings).ReadString('\n')
	parts := strings.Split(greeting, "|")
	if len(parts) < 4 || parts[2] != "unix" {
		return fmt.Errorf("the provider greets with %q", greeting)
	}
	p.connection, err = grpc.NewClient("unix:"+parts[3], grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(1<<30)))
	return err
}

// errRefused is the provider's own error, where any other is a failure to talk to it.
var errRefused = errors.New("the provider refuses")

// The numbers of the protocol's fields.
const (
	schemasProvider, schemasResources, schemasDiagnostics            = 1, 2, 4
	configureConfig, configureDiagnostics                            = 2, 1
	planType, planPrior, planProposed, planConfig                    = 1, 2, 3, 4
	plannedState, plannedReplacePaths, plannedDiagnostics            = 1, 2, 4
	diagnosticSeverity, diagnosticSummary                            = 1, 2
	entryKey, entryValue, valueMsgpack, pathSteps, stepAttributeName = 1, 2, 1, 1, 1

	severityError = 1
)

func (p *plugin) call(ctx context.Context, method string, request message, diagnostics protowire.Number) (message, error) {
	var sent, received emptypb.Empty
	sent.ProtoReflect().SetUnknown([]byte(request))
	if err := p.connection.Invoke(ctx, "/tfplugin5.Provider/"+method, &sent, &received); err != nil {
		return nil, fmt.Errorf("%s: %w", method, err)
	}
	response := message(received.ProtoReflect().GetUnknown())
	for _, diagnostic := range response.all(diagnostics) {
		if diagnostic.number(diagnosticSeverity) == severityError {
			return nil, fmt.Errorf("%w %s: %s", errRefused, method, diagnostic.one(diagnosticSummary))
		}
	}
	return response, nil
}

// configure readies the provider, and returns the schema of each of its resource types.
func (p *plugin) configure(ctx context.Context) (map[string]message, error) {
	response, err := p.call(ctx, "GetSchema", nil, schemasDiagnostics)
	if err != nil {
		return nil, err
	}
	schemas := map[string]message{}
	for _, entry := range response.all(schemasResources) {
		schemas[string(entry.one(entryKey))] = entry.one(entryValue)
	}
	settings, err := parseSchema(response.one(schemasProvider))
	if err != nil {
		return nil, err
	}
	config, err := encodeValue(settings.object(nothing))
	if err != nil {
		return nil, err
	}
	_, err = p.call(ctx, "Configure", message{}.with(configureConfig, config), configureDiagnostics)
	return schemas, err
}

// plan returns the planned values, and the paths, without indexes, that force a replacement.
func (p *plugin) plan(ctx context.Context, resourceType string, prior, config cty.Value) (cty.Value, map[string]bool, error) {
	before, priorErr := encodeValue(prior)
	after, configErr := encodeValue(config)
	if err := errors.Join(priorErr, configErr); err != nil {
		return cty.NilVal, nil, err
	}
	request := message{}.with(planType, message(resourceType)).with(planPrior, before).with(planProposed, after).with(planConfig, after)
	response, err := p.call(ctx, "PlanResourceChange", request, plannedDiagnostics)
	if err != nil {
		return cty.NilVal, nil, err
	}
	forcing := map[string]bool{}
	for _, path := range response.all(plannedReplacePaths) {
		var at string
		for _, step := range path.all(pathSteps) {
			if name := step.one(stepAttributeName); name != nil {
				at = joinPath(at, string(name))
			}
		}
		forcing[at] = true
	}
	planned, err := msgpack.Unmarshal(response.one(plannedState).one(valueMsgpack), config.Type())
	return planned, forcing, err
}

func encodeValue(value cty.Value) (message, error) {
	packed, err := msgpack.Marshal(value, value.Type())
	return message{}.with(valueMsgpack, packed), err
}

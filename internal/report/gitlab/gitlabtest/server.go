// Package gitlabtest is a GitLab on loopback that pages, rate-limits, fails and refuses on demand.
package gitlabtest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// The one merge request that the server has, and the token that may comment on it.
const (
	Project      = "3"
	MergeRequest = "7"
	Token        = "glpat-loopbackToken0123456789"
	// Bot is the ID of the token's owner.
	Bot = 9
)

// Note is a comment on the merge request.
type Note struct {
	Author    int
	Body      string
	System    bool
	UpdatedAt time.Time
}

// Labelling is the addition or removal of a label.
type Labelling struct {
	// Action is add or remove.
	Action, Label, User string
	At                  time.Time
}

// Fault is the answer to one request in place of the usual one.
type Fault struct {
	// Request is a part of "METHOD /path?query".
	Request string
	// Status 0 drops the connection.
	Status  int
	Header  map[string]string
	Message string
	// Lands means that the request takes effect all the same.
	Lands bool
}

// State is what the server holds.
type State struct {
	Head             string
	ReadOnly, Merged bool
	Notes            []Note
	Labellings       []Labelling
	// Faults are each used once, in order.
	Faults []Fault
	// Requests are those received, as "METHOD /path?query".
	Requests []string
}

// Server is a self-managed instance that is served below a path.
type Server struct {
	APIURL string
	mutex  sync.Mutex
	state  State
	routes *http.ServeMux
}

// Start runs a server until the test ends.
func Start(t testing.TB, state State) *Server {
	const api = "/gitlab/api/v4"
	const request = api + "/projects/" + Project + "/merge_requests/" + MergeRequest
	s := &Server{state: state, routes: http.NewServeMux()}
	s.routes.HandleFunc("GET "+api+"/user", func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, object{"id": Bot}) })
	s.routes.HandleFunc("GET "+request, s.mergeRequest)
	s.routes.HandleFunc("GET "+request+"/resource_label_events", s.labelEvents)
	s.routes.HandleFunc("GET "+request+"/notes", s.list)
	s.routes.HandleFunc("POST "+request+"/notes", s.write)
	s.routes.HandleFunc("PUT "+request+"/notes/{id}", s.write)
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(server.Close)
	s.APIURL = server.URL + api
	return s
}

// Change edits the state between requests.
func (s *Server) Change(edit func(*State)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	edit(&s.state)
}

// Notes returns the notes as they are now, oldest first.
func (s *Server) Notes() (notes []Note) {
	s.Change(func(state *State) { notes = slices.Clone(state.Notes) })
	return notes
}

// Requests returns those received so far.
func (s *Server) Requests() (requests []string) {
	s.Change(func(state *State) { requests = slices.Clone(state.Requests) })
	return requests
}

type object = map[string]any

func reply(w http.ResponseWriter, status int, body any) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client notices
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	request := r.Method + " " + r.URL.RequestURI()
	s.state.Requests = append(s.state.Requests, request)
	switch {
	case r.Header.Get("Private-Token") != Token:
		reply(w, http.StatusUnauthorized, object{"message": "401 Unauthorized"})
	case len(s.state.Faults) > 0 && strings.Contains(request, s.state.Faults[0].Request):
		s.fail(w, r)
	default:
		s.routes.ServeHTTP(w, r)
	}
}

func (s *Server) fail(w http.ResponseWriter, r *http.Request) {
	fault := s.state.Faults[0]
	s.state.Faults = s.state.Faults[1:]
	if fault.Lands {
		s.routes.ServeHTTP(httptest.NewRecorder(), r)
	}
	if fault.Status == 0 {
		panic(http.ErrAbortHandler)
	}
	for name, value := range fault.Header {
		w.Header().Set(name, value)
	}
	reply(w, fault.Status, object{"message": fault.Message})
}

func (s *Server) mergeRequest(w http.ResponseWriter, _ *http.Request) {
	state := "opened"
	if s.state.Merged {
		state = "merged"
	}
	reply(w, http.StatusOK, object{"state": state, "sha": s.state.Head})
}

func (s *Server) labelEvents(w http.ResponseWriter, r *http.Request) {
	var events []object
	for i, event := range slices.Backward(s.state.Labellings) {
		events = append(events, object{
			"id": i + 1, "action": event.Action, "created_at": event.At, "label": object{"name": event.Label}, "user": object{"username": event.User},
		})
	}
	replyWithPage(w, r, events)
}

func (s *Server) note(id int) object {
	note := s.state.Notes[id-1]
	return object{"id": id, "body": note.Body, "system": note.System, "updated_at": note.UpdatedAt, "author": object{"id": note.Author}}
}

func (s *Server) list(w http.ResponseWriter, r *http.Request) {
	var notes []object
	for i := range s.state.Notes {
		notes = append(notes, s.note(i+1))
	}
	if r.FormValue("sort") != "asc" {
		slices.Reverse(notes)
	}
	replyWithPage(w, r, notes)
}

// replyWithPage gives short pages, however long the client asks them to be.
func replyWithPage(w http.ResponseWriter, r *http.Request, all []object) {
	const size = 20
	page, _ := strconv.Atoi(r.FormValue("page"))
	page = max(page, 1)
	if page*size < len(all) {
		w.Header().Set("X-Next-Page", strconv.Itoa(page+1))
	}
	reply(w, http.StatusOK, append([]object{}, all[min((page-1)*size, len(all)):min(page*size, len(all))]...))
}

func (s *Server) write(w http.ResponseWriter, r *http.Request) {
	var request struct{ Body string }
	err := json.NewDecoder(r.Body).Decode(&request)
	written := Note{Author: Bot, Body: strings.TrimSpace(request.Body), UpdatedAt: time.Now()}
	id, _ := strconv.Atoi(r.PathValue("id"))
	switch {
	case s.state.ReadOnly || id > 0 && s.state.Notes[id-1].Author != Bot:
		reply(w, http.StatusForbidden, object{"error": "insufficient_scope"})
	case err != nil || len(request.Body) > 1_000_000:
		reply(w, http.StatusBadRequest, object{"message": "note is too long"})
	case id == 0:
		s.state.Notes = append(s.state.Notes, written)
		reply(w, http.StatusCreated, s.note(len(s.state.Notes)))
	default:
		s.state.Notes[id-1] = written
		reply(w, http.StatusOK, s.note(id))
	}
}

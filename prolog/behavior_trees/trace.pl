:- module(bt_trace,
          [ with_trace/3,               % +Agent, :Goal, -Ticks
            with_trace/4,               % +Agent, :Goal, -Ticks, +Options
            start_trace/1,              % +Agent
            start_trace/2,              % +Agent, +Options
            agent_trace/2,              % +Agent, -Ticks
            stop_trace/1,               % +Agent
            save_trace/3,               % +Tree, +Ticks, +File
            load_trace/3,               % +File, -Tree, -Ticks
            tree_node/3,                % +Tree, ?Id, ?Node
            why_not_ticked/4,           % +Tree, +Tick, +Node, -Why
            why_halted/4,               % +Tree, +Tick, +Node, -Why
            trace_profile/3,            % +Tree, +Ticks, -Profiles
            print_profile/2             % +Tree, +Ticks
          ]).
:- use_module(library(error), [existence_error/2, must_be/2]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(core/library_api, [checked_options/4]).
:- use_module(draw/terminal, [print_profiles/2]).
:- use_module(trace/buffer,
              [buffer_trace/2, close_buffer/1, discard_buffer/1, new_buffer/2, record_agent/3]).
:- use_module(trace/file, [read_trace_file/3, write_trace_file/3]).
:- use_module(trace/marks, [tick_marks/3]).
:- use_module(trace/profile, [node_profiles/4]).
:- use_module(trace/recordings, [recording_buffer/2, start_recording/2, stop_recording/1]).
:- use_module(trace/shape, [node_labels/2, node_source/2, shape_node/3, tree_shape/2]).
:- use_module(trace/ticks, [must_be_tick/2, must_be_ticks/2, tick_shape/3]).
:- use_module(trace/why, [why_halted/4 as halt_explained, why_skipped/5]).

/** <module> Record what an agent does, and ask about it

```
?- define_tree(errand, sequence([check(false), named(go, update([]))])),
   with_trace(errand, tick(errand, _), [Tick], [timing(false)]),
   why_not_ticked(errand, Tick, go, Why).
Tick = tick(1, failure, [enter(1), enter(2), leave(2, failure), leave(1, failure)]),
Why = decided_by(2, check(false), returned(failure)).
```

A trace is a list of `tick(Number, Status, Events)`. Status is `success`, `failure`, `running` or
`error`. Events speak of nodes by their ids, which count from 1 in the order of print_tree/1:

  - value(Key, Value), facts(Predicates), fact(Module:Clause)
    The blackboard, the followed predicates and their clauses at the start of the trace.
  - time(Seconds), wall_time(Stamp)
    The agent's clock, if the tree has timers; and get_time/1, with the option wall_clock(true).
  - enter(Id), leave(Id, Status)
  - called(Id, Node), returned(Id, Node)
    For a node with Prolog variables: the node with their values when it was entered or halted, and
    after it bound some. A with/2 or its kin has a `returned` for each solution, before its child.
  - halt(Id), halted(Id, Cause)
    Before and after the node's halt hook. Cause is dropped_by(Id), timeout(Id), `exception` or
    `halt_agent`.
  - changed(Key, Old, New), added(Key, Value), removed(Key, Value)
  - asserted(Module:Clause), retracted(Module:Clause)
    A leaf's changes stand just before its `leave`, and a halt hook's before its `halted`.
  - put_first(Module:Clause)
    The clause that was just asserted went before the others, by asserta/1.
  - verdict(Name, Verdict)
    The monitor Name has come to `holds` or, if the tree declares it, to `violated`.
  - violated(Name, Specification)
    The tick violates a specification of start_monitor/2, or ends a counterexample.
  - plan(Id, Offset, Plan)
    The call_tree/1 node Id runs Plan, which is a Tree. In this tick its node K has id Offset + K.
  - raised(Id, Error)
    Id is 0 if the exception came from no node.
  - durations(Nanoseconds)
    A list with the length of the visit for each `leave`.
  - truncated
    Visits after the millionth event of this tick were left out.
  - afterwards(Events)
    Only in the last tick: later halts and clean-ups. They open the next tick, once there is one.
  - tick_begins
    Follows such clean-ups, to tell them from those of the tick itself.

Readers should ignore other events. A Tree is a tree's name, an agent, or what load_trace/3 gives.
*/

:- meta_predicate
    with_trace(+, 0, -),
    with_trace(+, 0, -, :),
    start_trace(+, :).

:- predicate_options(with_trace/4, 4,
                     [keep(any), timing(boolean), wall_clock(boolean), facts(list)]).
:- predicate_options(start_trace/2, 2, [file(text), pass_to(with_trace/4, 4)]).

%!  with_trace(+Agent:agent, :Goal:callable, -Ticks:list) is semidet.
%!  with_trace(+Agent:agent, :Goal:callable, -Ticks:list, :Options:list) is semidet.
%
%   Calls Goal once. Ticks are those that Agent made meanwhile, in any thread. Options are those of
%   start_trace/2 apart from file/1, and keep/1 is `inf` by default.

with_trace(Agent, Goal, Ticks) :-
    with_trace(Agent, Goal, Ticks, []).

with_trace(Agent, Goal, Ticks, Module:Given) :-
    checked_options(trace_option, [keep, timing, wall_clock, facts], Given, Checked),
    append(Checked, [keep(inf)], Options),
    setup_call_cleanup(new_buffer(Module:Options, Buffer),
                       ( record_agent(Agent, Buffer, none),
                         once(Goal),
                         close_buffer(Buffer),
                         buffer_trace(Buffer, Recorded)
                       ),
                       discard_buffer(Buffer)),
    Ticks = Recorded.

%!  start_trace(+Agent:agent) is det.
%!  start_trace(+Agent:agent, :Options:list) is det.
%
%   Records Agent's ticks until stop_trace/1, in place of any earlier trace of it. Options:
%
%     - keep(+Count)
%       How many of the latest ticks stay in memory: 10,000 by default, or `inf`.
%     - file(+File)
%       Also write each tick to File as it ends. If that fails there is a warning, and the agent
%       goes on without the file. Freeing Agent closes it.
%     - timing(+Boolean)
%       Whether to time each visit. Default `true`.
%     - wall_clock(+Boolean)
%       Whether each tick has the time of day. Default `false`.
%     - facts(+Predicates)
%       Record the clauses of these dynamic predicates, each Name/Arity, as they come and go.

start_trace(Agent) :-
    start_trace(Agent, []).

start_trace(Agent, Module:Given) :-
    checked_options(trace_option, [keep, timing, wall_clock, facts, file], Given, Options),
    start_recording(Agent, Module:Options).

%!  agent_trace(+Agent:agent, -Ticks:list) is det.
%
%   Ticks are those kept since start_trace/2, oldest first. It does not wait for a tick in progress,
%   and still works when Agent has been freed.
%
%   @error existence_error(trace, Agent) if Agent is not being traced.

agent_trace(Agent, Ticks) :-
    must_be(nonvar, Agent),
    (   recording_buffer(Agent, Buffer)
    ->  buffer_trace(Buffer, Ticks)
    ;   existence_error(trace, Agent)
    ).

%!  stop_trace(+Agent:agent) is det.
%
%   Ends the trace of Agent, if it has one, closes its file and forgets its ticks.

stop_trace(Agent) :-
    must_be(nonvar, Agent),
    stop_recording(Agent).

%!  save_trace(+Tree:tree, +Ticks:list, +File:text) is det.
%
%   Writes Ticks and the shape of Tree to File. A handle, such as a stream, is saved as an atom.

save_trace(Tree, Ticks, File) :-
    checked(Tree, Ticks, Shape),
    write_trace_file(File, Shape, Ticks).

%!  load_trace(+File:text, -Tree:tree, -Ticks:list) is det.
%
%   Reads a file from save_trace/3 or start_trace/2, and runs nothing in it. Tree can be printed,
%   drawn and asked about, but not ticked. A file that was cut short gives its whole ticks and a
%   warning.

load_trace(File, Tree, Ticks) :-
    read_trace_file(File, Tree0, Ticks0),
    Tree-Ticks = Tree0-Ticks0.

%!  tree_node(+Tree:tree, ?Id:positive_integer, ?Node:node) is nondet.
%
%   Node is the node Id as it was written, without its children.

tree_node(Tree, Id, Node) :-
    tree_shape(Tree, Shape),
    shape_node(Shape, Id, Recorded),
    node_source(Recorded, Node).

%!  why_not_ticked(+Tree:tree, +Tick:compound, +Node:any, -Why:compound) is nondet.
%
%   Why says which node kept Node from being ticked in Tick. Node is an id, a name from `named/2`,
%   or a node as tree_node/3 gives it, of the tree or of a plan in Tick. There is one solution for
%   each such node that was skipped. Why is decided_by(Id, Decider, Reason), and Reason one of:
%
%     - returned(Status)
%       Decider came before Node's branch, and its status settled the matter.
%     - memory
%       Decider is above Node, and remembered that the branch had finished.
%     - own_rule
%       Decider is above Node, and skipped it by a latch, timer, count, draw, score or custom code.
%     - no_solution
%       Decider is a with/2, for_some/2 or for_each/2 above Node, whose condition had no solution.
%     - not_halted
%       Decider is an on_halt/2, and Node belongs to its clean-up, which was not due.
%     - cleaning_up
%       Decider is above Node, and waited for a clean-up or a task's thread to finish.
%     - raised(Error)
%       Decider's exception ended the tick.
%
%   @error existence_error(node, Node) if Tree has no such node.

why_not_ticked(Tree, Tick, Node, Why) :-
    nodes_named(Tree, Tick, Node, Shape, Ids),
    tick_marks(Shape, Tick, Marks),
    findall(Found, ( member(Id, Ids), why_skipped(Shape, Tick, Marks, Id, Found) ), Whys),
    member(Why, Whys).

%!  why_halted(+Tree:tree, +Tick:compound, +Node:any, -Why:compound) is nondet.
%
%   Why says what had Node halted in Tick. Node is as for why_not_ticked/4, and there is one
%   solution for each such node that was halted. Why is decided_by(Id, Decider, Reason), and Reason
%   one of:
%
%     - dropped
%       Decider is above Node, and finished or went on with another child, solution or plan.
%     - timeout
%       Decider is a timeout/2 above Node.
%     - raised(Error)
%       Decider's exception ended the tick.
%     - halt_agent
%       The agent was halted between ticks.
%
%   Where no node decided, Id is 0 and Decider is `none`.

why_halted(Tree, Tick, Node, Why) :-
    nodes_named(Tree, Tick, Node, Shape, Ids),
    findall(Found, ( member(Id, Ids), halt_explained(Shape, Tick, Id, Found) ), Whys),
    member(Why, Whys).

nodes_named(Tree, Tick, Name, Shape, Ids) :-
    tree_shape(Tree, Plain),
    must_be_tick(Plain, Tick),
    must_be(nonvar, Name),
    tick_shape(Plain, Tick, Shape),
    findall(Id, ( shape_node(Shape, Id, Node), once(is_named(Name, Id, Node)) ), Ids),
    (   Ids == []
    ->  existence_error(node, Name)
    ;   true
    ).

is_named(Name, Id, _) :-
    Name == Id.
is_named(Name, _, Node) :-
    node_source(Node, Source),
    subsumes_term(Name, Source).
is_named(Name, _, Node) :-
    node_labels(Node, Labels),
    member(Label, Labels),
    ( subsumes_term(named(Name), Label) ; subsumes_term(Name, Label) ).

%!  trace_profile(+Tree:tree, +Ticks:list, -Profiles:list(dict)) is det.
%
%   Profiles has a dict for each node, with its `id` and `node`; the counts `visits`, `success`,
%   `failure`, `running`, `halts` and `errors`; the `seconds` spent in it; and `own_seconds`, which
%   leaves out its children. The nodes of each different plan follow those of the tree.

trace_profile(Tree, Ticks, Profiles) :-
    checked(Tree, Ticks, Shape),
    node_profiles(Shape, Ticks, _, Profiles).

%!  print_profile(+Tree:tree, +Ticks:list) is det.
%
%   Prints the profile beside the tree, and marks the nodes that were never reached.

print_profile(Tree, Ticks) :-
    checked(Tree, Ticks, Shape),
    node_profiles(Shape, Ticks, Extended, Profiles),
    print_profiles(Extended, Profiles).

checked(Tree, Ticks, Shape) :-
    tree_shape(Tree, Shape),
    must_be_ticks(Shape, Ticks).

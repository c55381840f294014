:- module(trace_tools,
          [ traced/3,                   % +Agent, +Count, -Ticks
            traced/4,                   % +Agent, +Count, :Options, -Ticks
            printed_lines/2,            % :Goal, -Lines
            wide_tree/2,                % +Name, +Branches
            scratch_file/2,             % +Extension, -File
            file_text/2,                % +File, -Text
            save_bytes/2,               % +File, +Bytes
            warnings/2                  % :Goal, -Messages
          ]).
:- use_module(library(readutil), [read_file_to_string/3]).
:- use_module('../../../prolog/behavior_trees').
:- use_module('../../../prolog/behavior_trees/trace', [with_trace/4]).

/** <module> Helpers for the tests of pictures, traces and the viewer. They define no hooks.
*/

:- dynamic catching/0, caught/1.
:- meta_predicate traced(+, +, :, -), printed_lines(0, -), warnings(0, -).

traced(Agent, Count, Ticks) :-
    traced(Agent, Count, [], Ticks).

traced(Agent, Count, Module:Options, Ticks) :-
    with_trace(Agent, forall(between(1, Count, _), catch(tick(Agent, _), oops(_), true)), Ticks,
               Module:[timing(false)|Options]).

printed_lines(Goal, Lines) :-
    with_output_to(string(Text), Goal),
    split_string(Text, "\n", "", All),
    once(append(Lines, [""], All)).

%!  wide_tree(+Name, +Branches:positive_integer) is det.
%
%   Defines a tree of 5 * Branches + 1 nodes, which takes its branches in turn.

wide_tree(Name, Branches) :-
    findall(named(branch(I), sequence([ check(turn =:= I),
                                        inverter(check(laps < 0)),
                                        update([laps := laps + 1])
                                      ])),
            between(1, Branches, I), Children),
    define_tree(Name, selector(Children),
                [ blackboard([var(laps, integer, 0)]),
                  environment([var(turn, integer, 1)]),
                  environment_update([turn := turn mod Branches + 1])
                ]).

% Prolog removes the file when it halts.
scratch_file(Extension, File) :-
    tmp_file_stream(File, Stream, [extension(Extension)]),
    close(Stream).

file_text(File, Text) :-
    read_file_to_string(File, Text, [encoding(utf8)]).

save_bytes(File, Bytes) :-
    setup_call_cleanup(open(File, write, Out, [type(binary)]), format(Out, '~s', [Bytes]),
                       close(Out)).

warnings(Goal, Messages) :-
    retractall(caught(_)),
    setup_call_cleanup(assertz(catching), once(Goal), retractall(catching)),
    findall(Message, retract(caught(Message)), Messages).

:- multifile user:message_hook/3.
user:message_hook(Message, warning, _) :-
    catching,
    assertz(caught(Message)).

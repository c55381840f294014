:- module(trace_cases,
          [ script/2,                   % +Leaf, +Results
            traced/3,                   % +Agent, +Count, -Ticks
            meal_ticks/1,               % -Ticks
            awkward_name/2,             % ?Name, ?Shown
            awkward_tree/1,             % -Ticks
            wide_tree/2,                % +Name, +Branches
            scratch_file/2,             % +Extension, -File
            file_text/2,                % +File, -Text
            save_bytes/2,               % +File, +Bytes
            warnings/2                  % :Goal, -Messages
          ]).
:- encoding(utf8).
:- use_module(library(readutil), [read_file_to_string/3]).
:- use_module('../../../prolog/behavior_trees').
:- use_module('../../../prolog/behavior_trees/trace', [with_trace/4]).

/** <module> Trees and helpers for the tests of pictures, traces and the viewer
*/

:- dynamic results/2, catching/0, caught/1.
:- meta_predicate warnings(0, -).

%!  script(+Leaf, +Results:list) is det.
%
%   Leaf gives these statuses, or calls these goals, in turn. The last repeats.

script(Leaf, Results) :-
    retractall(results(Leaf, _)),
    assertz(results(Leaf, Results)).

behavior_trees:user_condition(Leaf) :-
    result(Leaf, Status),
    Status == success.
behavior_trees:user_action(Leaf, Status) :-
    result(Leaf, Status).

result(Leaf, Status) :-
    (   results(Leaf, [Result|Later])
    ->  ( Later == [] -> true ; script(Leaf, Later) ),
        ( atom(Result) -> Status = Result ; call(Result), Status = success )
    ;   Status = success
    ).

traced(Agent, Count, Ticks) :-
    with_trace(Agent, forall(between(1, Count, _), catch(tick(Agent, _), oops(_), true)), Ticks,
               [timing(false)]).

meal_ticks(Ticks) :-
    define_tree(meal, selector([condition(hungry), condition(battery_ok), action(eat)])),
    script(hungry, [failure, success, failure]),
    script(battery_ok, [success, failure]),
    script(eat, [running]),
    traced(meal, 3, Ticks).

awkward_name(Name, Name) :-
    member(Name, ['say "hi", it\'s', '</script><script>x=1</script>', '<!--<script>',
                  'back\\slash \\N \\G\\', '掃除 привет 😀', '&amp; &nope; &#65;', ']]> a>b',
                  '~w ~d']).
awkward_name('new\nline\e[0m', 'new\\nline\\x1b\\[0m').

awkward_tree(Ticks) :-
    findall(action(Name), awkward_name(Name, _), Leaves),
    Tree = '</title><img src=x onerror="x=1">',
    define_tree(awkward(Tree), sequence(Leaves)),
    script('~w ~d', [blackboard_set('<b>key', "</script><i>\\N\n")]),
    traced(awkward(Tree), 1, Ticks).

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

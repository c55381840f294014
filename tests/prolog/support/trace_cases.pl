:- module(trace_cases,
          [ script/2,                   % +Leaf, +Results
            meal_ticks/1,               % -Ticks
            awkward_name/2,             % ?Name, ?Shown
            awkward_tree/1              % -Ticks
          ]).
:- encoding(utf8).
:- reexport(trace_tools).
:- use_module('../../../prolog/behavior_trees').

/** <module> Trees for the tests of pictures, traces and the viewer, with hooks for every leaf
*/

:- dynamic results/2.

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

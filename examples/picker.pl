% A robot with a base and an arm, which talks to a simulator in another process.
%
%     swipl examples/picker.pl [TICKS]
%
% It first proves its tree, and then runs it for 100 ticks, or for ever with `inf`. Meanwhile you
% can edit picker/tree.pl. Ctrl-C or SIGTERM cancels the goal under way, and waits for the answer.

:- use_module('../prolog/behavior_trees').
:- use_module('../prolog/behavior_trees/verify').
:- use_module(library(lists), [member/2]).
:- use_module(library(process), [process_create/3, process_wait/2]).
:- use_module(library(readutil), [read_line_to_string/2]).
:- ensure_loaded(picker/tree).
:- initialization(main, main).

:- dynamic
    device/2,                           % Device, `moving` or `stopping`
    order/1,
    parcel_offered/0.

behavior_trees:user_condition(parcel_offered) :- parcel_offered.
behavior_trees:user_condition(order(Shelf)) :- order(Shelf).

behavior_trees:user_action(perform(Device, Task), Status) :-
    (   first_tick
    ->  send(goal(Device, Task)),
        assertz(device(Device, moving))
    ;   true
    ),
    until_ended(Device, Status).
behavior_trees:user_action(cancel(Device), Status) :-
    (   retract(device(Device, moving))
    ->  send(cancel(Device)),
        assertz(device(Device, stopping))
    ;   true
    ),
    until_ended(Device, Status).

until_ended(Device, Status) :-
    ( device(Device, _) -> Status = running ; Status = success ).

learn(ended(Device)) :-
    retractall(device(Device, _)).
learn(order(Shelf)) :-
    retractall(order(_)),
    assertz(order(Shelf)).
learn(parcel_offered(Offered)) :-
    retractall(parcel_offered),
    ( Offered == true -> assertz(parcel_offered) ; true ).

% The link.

send(Request) :-
    format(to_simulator, "~q.~n", [Request]).

receive :-
    (   wait_for_input([from_simulator], [_], 0),
        read_line_to_string(from_simulator, Line),
        Line \== end_of_file
    ->  term_string(News, Line),
        learn(News),
        receive
    ;   true
    ).

% The proof is of the same tree and hooks. Nothing is sent, and before a tick any news may come.

prove :-
    verify_report(picker, [ facts([device/2, order/1, parcel_offered/0]), unordered([device/2]),
                            environment(any_news), stubs([send/1-send_nothing/1])
                          ]).

send_nothing(_).

any_news :-
    perhaps([ended(base)]),
    perhaps([ended(arm)]),
    perhaps([order(north), order(south)]),
    perhaps([parcel_offered(true), parcel_offered(false)]).

perhaps(_).
perhaps(Choices) :-
    member(News, Choices),
    learn(News).

% The run.

main :-
    current_prolog_flag(argv, Arguments),
    ( Arguments = [Text] -> term_to_atom(Ticks, Text) ; Ticks = 100 ),
    prove,
    example_file(simulator, Simulator),
    example_file(tree, Tree),
    current_prolog_flag(executable, Swipl),
    process_create(Swipl, [Simulator],
                   [stdin(pipe(To)), stdout(pipe(From)), process(Process), detached(true)]),
    set_stream(To, alias(to_simulator)),
    set_stream(From, alias(from_simulator)),
    Pace = [ rate(50), before_tick(( load_files(Tree, [if(changed)]), receive )),
             after_tick(flush_output(To))
           ],
    run_agent(picker, _, [repeat(true), max_ticks(Ticks)|Pace]),
    stop_agent(picker, Pace),
    close(To),
    process_wait(Process, _).

example_file(Name, File) :-
    source_file(learn(_), Here),
    absolute_file_name(picker/Name, File, [relative_to(Here), file_type(prolog), access(read)]).

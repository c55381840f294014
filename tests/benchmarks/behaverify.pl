:- module(behaverify_benchmark, []).
:- use_module(library(apply), [foldl/4, include/3, maplist/3]).
:- use_module(library(lists), [append/3, min_list/2]).
:- use_module(library(main), [main/0]).
:- use_module(library(process), [process_create/3, process_wait/2]).
:- use_module(measure, [print_table/3]).
:- use_module('../prolog/support/behaverify_corpus', [corpus_model/3]).

/** <module> Load and check BehaVerify's models, beside BehaVerify and NuSMV

    BT_CORPUS=DIR swipl tests/benchmarks/behaverify.pl -- PYTHON NUSMV [LIMIT]

PYTHON is an interpreter that can import `behaverify`. Every figure is the CPU time of a whole
process, start-up included. A step is stopped after LIMIT seconds, 60 by default; its time is then a
lower bound. Each step that takes under two seconds is run three times, and the best counts.
*/

:- initialization(main, main).

main([Python, NuSMV]) :-
    !,
    main([Python, NuSMV, '60']).
main([Python, NuSMV, LimitText]) :-
    atom_number(LimitText, Limit),
    findall(Name-File, corpus_model(Name, File, _), Models),
    Models \== [],
    !,
    grammar(Python, Grammar),
    maplist(measured(peer(Python, Grammar, NuSMV), Limit), Models, Measurements),
    maplist(row, Measurements, Rows),
    print_table('CPU seconds to load a model and decide its specifications',
                ['Model', 'Verdicts', 'BehaVerify', '+ NuSMV', 'This pack', 'Times faster'], Rows),
    summary(Measurements).
main(_) :-
    format(user_error, "Usage: BT_CORPUS=DIR swipl behaverify.pl -- PYTHON NUSMV [LIMIT]~n", []),
    halt(2).

grammar(Python, Grammar) :-
    run(inf, [Python, '-c', 'import behaverify; print(behaverify.__path__[0])'], finished,
        _, [Package]),
    atom_concat(Package, '/data/metamodel/behaverify.tx', Grammar).

measured(peer(Python, Grammar, NuSMV), Limit, Name-File,
         measurement(Name, Verdicts, Translation, Ending-Checking, Ours)) :-
    format(user_error, "~w~n", [Name]),
    tmp_file(smv, Smv),
    best(Limit, [ Python, '-m', 'behaverify.dsl_to_nuxmv', Grammar, File, Smv,
                  '--recursion_limit', 10000 ], finished, Translation, _),
    best(Limit, [NuSMV, '-dcx', Smv], Ending, Checking, _),
    delete_file(Smv),
    current_prolog_flag(executable, Swipl),
    module_property(behaverify_corpus, file(Support)),
    format(atom(Goal), 'behaverify_corpus:model_verdicts(~q, V), writeln(V)', [File]),
    best(Limit, [Swipl, '-f', none, '-g', Goal, '-t', halt, Support], finished, Ours, [Verdicts]).

best(Limit, Command, Ending, Seconds, Lines) :-
    run(Limit, Command, Ending, First, Lines),
    findall(Again, ( First < 2, between(1, 2, _), run(Limit, Command, _, Again, _) ), Others),
    min_list([First|Others], Seconds).

%   The last line from bash's `times` has the user and system time of the command.
run(Limit, Command, Ending, Seconds, Lines) :-
    ( Limit == inf -> Cap = unlimited ; Cap = Limit ),
    Script = 'ulimit -t $0; "$@"; status=$?; echo; times; exit $status',
    process_create(path(bash), ['-c', Script, Cap|Command],
                   [ stdout(pipe(Out)), stderr(null), environment(['LC_ALL'='C.UTF-8']),
                     process(Id)
                   ]),
    read_string(Out, _, Text),
    close(Out),
    process_wait(Id, Status),
    split_string(Text, "\n", "", All),
    once(append(Lines, [_, _, Times, ""], All)),
    split_string(Times, "m ", "s", Fields),
    maplist(number_string, [UserMinutes, User, SystemMinutes, System], Fields),
    Seconds is 60 * (UserMinutes + SystemMinutes) + User + System,
    (   Status == exit(0)
    ->  Ending = finished
    ;   memberchk(Status, [exit(137), exit(152)])   % SIGKILL or SIGXCPU, from the limit
    ->  Ending = stopped
    ;   throw(error(process_error(Command, Status), _))
    ).

row(Measurement, [Model, Verdicts, Translation, CheckingCell, Ours, RatioCell]) :-
    Measurement = measurement(Name, Verdicts, Translation, Ending-Checking, Ours),
    file_base_name(Name, Base),
    file_name_extension(Model, _, Base),
    ratio(Measurement, Ratio),
    (   Ending == finished
    ->  CheckingCell = Checking,
        RatioCell = Ratio
    ;   format(atom(CheckingCell), '> ~0f', [Checking]),
        format(atom(RatioCell), '> ~0f', [Ratio])
    ).

ratio(measurement(_, _, Translation, _-Checking, Ours), Ratio) :-
    Ratio is (Translation + Checking) / Ours.

summary(Measurements) :-
    include(slow_for_the_peer, Measurements, Slow),
    maplist(ratio, Slow, SlowRatios),
    foldl(add_logarithm, SlowRatios, 0, Sum),
    length(Slow, Count),
    Mean is exp(Sum / max(1, Count)),
    maplist(ratio, Measurements, Ratios),
    min_list(Ratios, Least),
    format("~nOn the ~d models where the peer takes over 2 s: ~1f times faster (geometric mean).~n",
           [Count, Mean]),
    format("The least ratio of all is ~2f.~n", [Least]).

slow_for_the_peer(measurement(_, _, Translation, _-Checking, _)) :-
    Translation + Checking > 2.

add_logarithm(Ratio, Sum0, Sum) :-
    Sum is Sum0 + log(Ratio).

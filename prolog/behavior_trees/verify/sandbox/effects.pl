:- module(bt_verify_effects,
          [ effect_model/4,             % +Goal, +Box, -Caller, -Safe
            unknown_call/4              % +Box, +Indicator, +Goal, -Safe
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module('../reach', [has_own_clause/1]).
:- use_module(box, [box_setting/2, note/2, noted/2, refuse_hook/2]).
:- use_module(draws, [draw_model/3, unseen_draw/1]).
:- use_module(globals, [global_model/3]).
:- use_module(pure, [is_pure_library/1]).

/** <module> What a sandbox does about predicates that keep state or look outside

Each is modelled, refused before it acts, or called and noted as `outside(Indicator)`.
*/

:- public
    output_stream/4, evaluable/2, attribute_is_put/2, calls_in_format/2, may_portray/1,
    message_is_dropped/3, listing_is_dropped/2, about_to_call/3, own_thread/2, must_be_own/3.

%!  effect_model(+Goal, +Box, -Touches, -Safe) is semidet.
%
%   Safe stands in for Goal, which is `Definer:Plain`, where Definer is `system` for a built-in. In
%   Safe, `original` is the goal itself, and `original(Plain)` is it with other arguments. Touches
%   is `effect` for a draw or a change, `agent` for a look at the agent, or else `nothing`.

effect_model(random:Goal, Box, effect, Safe) :-
    draw_model(Goal, Box, Safe).
effect_model(Module:Goal, Box, nothing, bt_verify_box:refuse_hook(Box, Why)) :-
    functor(Goal, Name, Arity),
    refused(Module:Name/Arity, Why).
effect_model(system:Goal, Box, nothing, Safe) :-
    is_arithmetic(Goal),
    term_variables(Goal, Variables),
    (   Goal = (Result is Expression),
        var(Result)
    ->  term_variables(Expression, Inputs)
    ;   Inputs = Variables
    ),
    foldl(checked_number(Box), Inputs, original, Checked),
    (   \+ unevaluable(Goal, _)
    ->  Safe = Checked
    ;   Safe = ( bt_verify_effects:evaluable(Box, Goal), original )
    ).
effect_model(Module:Goal, Box, nothing, Safe) :-
    Goal =.. [Name, Stream|Arguments],
    length([_|Arguments], Arity),
    writes_to_stream(Module:Name/Arity),
    Redirected =.. [Name, Target|Arguments],
    Output = ( bt_verify_effects:output_stream(Box, Name/Arity, Stream, Target),
               original(Redirected)
             ),
    (   Goal = format(_, Format, _)
    ->  Safe = ( bt_verify_effects:calls_in_format(Box, Format), Output )
    ;   Name == print
    ->  Safe = ( bt_verify_effects:may_portray(Box), Output )
    ;   Safe = Output
    ).
effect_model(system:format(Format, _), Box, nothing,
             ( bt_verify_effects:calls_in_format(Box, Format), original )).
effect_model(ansi_term:ansi_format(_, Format, _), Box, nothing,
             ( bt_verify_effects:calls_in_format(Box, Format), original )).
effect_model(prolog_listing:portray_clause(_), Box, nothing,
             ( bt_verify_effects:may_portray(Box), original )).
effect_model(system:format(_), _, nothing, original).
effect_model(system:print(_), Box, nothing, ( bt_verify_effects:may_portray(Box), original )).
effect_model(Module:Goal, Box, nothing, Safe) :-
    functor(Goal, Name, Arity),
    only_prints(Module:Name/Arity),
    (   box_setting(Box, purpose(replay))
    ->  Safe = original
    ;   Goal = print_message(Kind, Message)
    ->  Safe = bt_verify_effects:message_is_dropped(Box, Kind, Message)
    ;   Name == listing
    ->  Safe = bt_verify_effects:listing_is_dropped(Box, Name/Arity)
    ;   Safe = true
    ).
effect_model(system:Goal, Box, effect, Safe) :-
    global_model(Goal, Box, Safe).
effect_model(system:put_attr(_, Module, _), Box, nothing,
             ( bt_verify_effects:attribute_is_put(Box, Module), original )).

refused(system:Name/Arity, outside(Name/Arity)) :-
    memberchk(Name, [halt, shell, open_xterm, thread_signal]).
refused(system:set_random/1, randomness).
refused(random:setrand/1, randomness).
refused(crypto:crypto_n_random_bytes/2, randomness).
refused(uuid:uuid/_, randomness).
refused(process:process_create/3, outside(process_create/3)).
refused(system:abolish/Arity, outside(abolish/Arity)).

% Arithmetic

is_arithmetic(Goal) :-
    functor(Goal, Name, 2),
    memberchk(Name, [is, <, >, =<, >=, =:=, =\=]).

% A variable may be bound to an expression such as `random(6)`.
checked_number(Box, Variable, Rest,
               ( ( number(Variable) -> true ; bt_verify_effects:evaluable(Box, Variable) ), Rest )).

evaluable(Box, Expression) :-
    (   unevaluable(Expression, Function)
    ->  (   memberchk(Function, [cputime, realtime])
        ->  note(Box, outside(Function/0))
        ;   unseen_draw(Box)
        )
    ;   true
    ).

unevaluable(Expression, Function) :-
    acyclic_term(Expression),
    member(Function, [random(_), random_float, cputime, realtime]),
    sub_term(Part, Expression),
    subsumes_term(Function, Part),
    !.

% Output

writes_to_stream(system:Indicator) :-
    memberchk(Indicator,
              [ flush_output/1, format/3, nl/1, print/2, put_byte/2, put_char/2, put_code/2,
                set_output/1, tab/2, write/2, write_canonical/2, write_term/3, writeln/2, writeq/2
              ]).
writes_to_stream(prolog_listing:portray_clause/Arity) :-
    Arity > 1.

only_prints(system:print_message/2).
only_prints(prolog_debug:debug/3).
only_prints(prolog_listing:listing/_).
only_prints(persistency:persistent/2).          % it would add the search's changes to the journal
only_prints(persistency:set_dirty/2).

% The program may act on a message, as by raising an alarm.
message_is_dropped(Box, Kind, Message) :-
    (   member(Head, [message_hook(Message, Kind, _), thread_message_hook(Message, Kind, _)]),
        has_own_clause(user:Head)
    ->  note(Box, outside(print_message/2))
    ;   true
    ).

% It would list the originals, which matters only if the hook reads what it prints.
listing_is_dropped(Box, Indicator) :-
    (   current_output(Output),
        box_setting(Box, silence(Output))
    ->  true
    ;   note(Box, outside(Indicator))
    ).

% print/1 and `~p` call the original of portray/1, and not its copy.
may_portray(Box) :-
    (   has_own_clause(user:portray(_))
    ->  note(Box, outside(portray/1))
    ;   true
    ).

output_stream(Box, Indicator, Stream, Target) :-
    (   is_console(Box, Stream)
    ->  (   box_setting(Box, silence(Silence))
        ->  Target = Silence
        ;   Target = Stream
        )
    ;   must_not_be_live(Box, Indicator, Stream),
        Target = Stream
    ).

is_console(Box, Stream) :-
    atomic(Stream),
    (   memberchk(Stream, [user_output, user_error])
    ->  true
    ;   box_setting(Box, console(Stream))
    ->  true
    ).

% A socket, a pipe or a device has a file descriptor, and is not a regular file.
must_not_be_live(Box, Indicator, Pair) :-
    (   atomic(Pair),
        is_stream(Pair),
        stream_pair(Pair, In, Out),
        member(Stream, [In, Out]),
        nonvar(Stream),
        stream_property(Stream, file_no(_)),
        \+ ( stream_property(Stream, file_name(File)), \+ is_device(File) )
    ->  refuse_hook(Box, outside(Indicator))
    ;   true
    ).

is_device(File), subsumes_term(pipe(_), File) => true.
is_device(File) =>
    catch(( access_file(File, exist), \+ exists_file(File) ), error(_, _), fail),
    \+ same_file(File, '/dev/null').

calls_in_format(Box, Format) :-
    (   catch(text_to_string(Format, Text), error(_, _), fail)
    ->  ( sub_string(Text, _, _, _, "~@") -> note(Box, outside(format/2)) ; true ),
        ( sub_string(Text, _, _, _, "~p") -> may_portray(Box) ; true )
    ;   true
    ).

% The system calls the original of an attribute's hook, and not its copy.
attribute_is_put(Box, Module) :-
    (   atom(Module),
        current_predicate(Module:attr_unify_hook/2),
        \+ is_pure_library(Module)
    ->  note(Box, outside(Module:attr_unify_hook/2))
    ;   true
    ).

%!  unknown_call(+Box, +Indicator, +Goal, -Safe) is det.
%
%   Safe stands in for a Goal that the sandbox can neither model nor look into.

unknown_call(Box, Indicator, Goal, Safe) :-
    (   Indicator = system:Plain
    ->  true
    ;   Plain = Indicator
    ),
    (   ( Plain = thread_create/_ ; Plain = engine_create/_ )
    ->  Prepare = bt_verify_store:use_working_copy(Box, _)
    ;   Prepare = true
    ),
    Call = ( bt_verify_effects:about_to_call(Box, Plain, Goal), Prepare, original ),
    (   creates(Goal, Handle)
    ->  Safe = ( Call, bt_verify_effects:own_thread(Box, Handle) )
    ;   sends_to(Goal, Handle)
    ->  Safe = ( bt_verify_effects:must_be_own(Box, Plain, Handle), Call )
    ;   Safe = Call
    ).

about_to_call(Box, Indicator, Goal) :-
    (   (   Indicator = Module:_,
            memberchk(Module, [process, socket, ssl, unix])
        ;   Indicator = Name/_,
            memberchk(Name, [open, see, tell, append]),
            arg(1, Goal, File),
            is_device(File)
        )
    ->  refuse_hook(Box, outside(Indicator))
    ;   forall(( compound(Goal), arg(_, Goal, Argument), \+ is_console(Box, Argument) ),
               must_not_be_live(Box, Indicator, Argument)),
        note(Box, outside(Indicator))
    ).

% A message to a thread that was there before the search is as real as one to a socket.
creates(message_queue_create(Queue), Queue).
creates(message_queue_create(Queue, _), Queue).
creates(thread_create(_, Thread), Thread).
creates(thread_create(_, Thread, _), Thread).

sends_to(thread_send_message(Queue, _), Queue).
sends_to(thread_send_message(Queue, _, _), Queue).
sends_to(thread_get_message(Queue, _), Queue).
sends_to(thread_get_message(Queue, _, _), Queue).

own_thread(Box, Handle) :-
    note(Box, own(Handle)).

must_be_own(Box, Indicator, Handle) :-
    (   (   noted(Box, own(Handle))
        ;   thread_self(Handle)
        ;   box_setting(Box, thread(Handle))
        )
    ->  true
    ;   refuse_hook(Box, outside(Indicator))
    ).

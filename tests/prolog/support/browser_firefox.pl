:- module(browser_firefox, []).
:- use_module(library(http/websocket), [http_open_websocket/3, ws_receive/3, ws_send/2]).
:- use_module(library(process), [process_create/3, process_kill/2, process_wait/2]).
:- use_module(library(readutil), [read_line_to_string/2]).

/** <module> Drive headless Firefox through WebDriver BiDi

browser.pl describes the public predicates.
*/

:- public start/1, stop/0, navigate/1, evaluate/2, press/1, click/1, resize/2, errors/1.
:- dynamic browser/3, context/1, page_error/1.

start(Profile) :-
    directory_file_path(Profile, 'user.js', File),
    setup_call_cleanup(open(File, write, Out),
                       forall(preference(Name, Value),
                              format(Out, 'user_pref("~w", ~w);~n', [Name, Value])),
                       close(Out)),
    % A preloaded sanitizer would break the browser.
    process_create(path('firefox-esr'),
                   ['--headless', '--no-remote', '--profile', Profile, '--remote-debugging-port=0'],
                   [ environment(['HOME'=Profile, 'LD_PRELOAD'='']), stdin(null), stdout(null),
                     stderr(pipe(Log)), process(Process)
                   ]),
    announced_address(Log, Address),
    atom_concat(Address, '/session', URL),
    http_open_websocket(URL, Socket, [bypass_proxy(true)]),
    assertz(browser(Socket, Log, Process)),
    command('session.new', _{capabilities:_{}}, _),
    command('browsingContext.create', _{type:tab}, Tab),
    assertz(context(Tab.context)),
    command('session.subscribe', _{events:["log.entryAdded"]}, _).

preference('network.dns.disabled', true).
preference('network.proxy.type', 0).
preference('dom.ipc.processPrelaunch.enabled', false).

announced_address(Log, Address) :-
    read_line_to_string(Log, Line),
    (   Line == end_of_file
    ->  throw(browser("Firefox did not start"))
    ;   string_concat("WebDriver BiDi listening on ", Found, Line)
    ->  Address = Found
    ;   announced_address(Log, Address)
    ).

% Its profile is thrown away, so an orderly exit would only take time.
stop :-
    retractall(context(_)),
    retract(browser(Socket, Log, Process)),
    process_kill(Process, kill),
    process_wait(Process, _),
    close(Socket, [force(true)]),
    close(Log).

navigate(URL) :-
    in_tab('browsingContext.navigate', _{url:URL, wait:complete}).

evaluate(Code, Text) :-
    context(Context),
    command('script.evaluate', _{expression:Code, target:_{context:Context}, awaitPromise:true},
            Reply),
    (   get_dict(exceptionDetails, Reply, Details)
    ->  throw(javascript(Code, Details))
    ;   Text = Reply.result.value
    ).

press(Key) :-
    (   memberchk(Key-Code, [ 'Enter'-0xE006, 'End'-0xE010, 'Home'-0xE011, 'ArrowRight'-0xE014,
                              'ArrowDown'-0xE015
                            ])
    ->  string_codes(Value, [Code])
    ;   atom_string(Key, Value)
    ),
    perform(key, [_{type:keyDown, value:Value}, _{type:keyUp, value:Value}]).

click(X-Y) :-
    Left is round(X),
    Top is round(Y),
    perform(pointer, [ _{type:pointerMove, x:Left, y:Top}, _{type:pointerDown, button:0},
                       _{type:pointerUp, button:0}
                     ]).

perform(Device, Actions) :-
    in_tab('input.performActions', _{actions:[_{type:Device, id:Device, actions:Actions}]}).

resize(Width, Height) :-
    in_tab('browsingContext.setViewport', _{viewport:_{width:Width, height:Height}}).

errors(Errors) :-
    findall(Error, retract(page_error(Error)), Errors).

in_tab(Method, Parameters) :-
    context(Context),
    command(Method, Parameters.put(context, Context), _).

command(Method, Parameters, Result) :-
    browser(Socket, _, _),
    flag(browser_request, Id, Id + 1),
    ws_send(Socket, json(_{id:Id, method:Method, params:Parameters})),
    reply(Socket, Id, Result).

reply(Socket, Id, Result) :-
    ws_receive(Socket, Frame, [format(json)]),
    Message = Frame.data,
    (   get_dict(id, Message, Id)
    ->  (   get_dict(result, Message, Found)
        ->  Result = Found
        ;   throw(browser(Message))
        )
    ;   assertz(page_error(Message)),
        reply(Socket, Id, Result)
    ).

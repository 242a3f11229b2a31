' Runs as LibreOffice starts on Linux, before anything has loaded its Python.
'
' A distribution's LibreOffice embeds the system's Python, which takes the first python3 on the PATH
' for itself. If that is a virtual environment's, it does not find the module uno, and the failure
' stops every spreadsheet from loading. Nothing in a profile can set the PATH, so the add-in is then
' moved to a process of LibreOffice's program `uno`, which gets the system's PATH.
Option Explicit

Const SYSTEM_PATH = "/usr/bin:/bin"
Const START_SECONDS = 20

Sub Main
    Dim services As Object, implementation As Variant
    Dim source(1) As New com.sun.star.beans.NamedValue
    On Error GoTo failed
    If SystemPythonIsFirst() Then Exit Sub
    If PythonLoads() Then Exit Sub
    ' Removed first, so that spreadsheets still open if the rest fails.
    services = GetProcessServiceManager()
    For Each implementation In Split("{implementations}")
        services.remove(implementation)
    Next implementation
    source(0).Name = "uri"
    source(0).Value = Singleton("deployment.PackageInformationProvider") _
        .getPackageLocation("{identifier}") & "/formulas.components"
    source(1).Name = "component-context"
    source(1).Value = StartUno("PATH=" & SYSTEM_PATH).getInstance("uno.ComponentContext")
    services.insert(CreateUnoValue("[]com.sun.star.beans.NamedValue", source))
failed:
End Sub

Private Function SystemPythonIsFirst() As Boolean
    Dim folder As Variant
    For Each folder In Split(Environ("PATH"), ":")
        If FileExists(ConvertToURL(folder & "/python3")) Then
            SystemPythonIsFirst = InStr(":" & SYSTEM_PATH & ":", ":" & folder & ":") > 0
            Exit Function
        End If
    Next folder
End Function

' Tried in another process, because Basic cannot catch the failure in this one.
Private Function PythonLoads() As Boolean
    Dim bridge As Object, context As Object
    On Error GoTo failed
    bridge = StartUno("")
    context = bridge.getInstance("uno.ComponentContext")
    PythonLoads = Not IsNull( _
        context.ServiceManager.createInstanceWithContext("com.sun.star.loader.Python", context))
failed:
    If Not IsNull(bridge) Then bridge.dispose()
End Function

' The bridge to a new process, which takes one connection and ends with it. It reads this profile,
' for the add-in's interface. `variable` is set in its environment.
Private Function StartUno(variable As String) As Object
    Dim pipe As String, program As String, connection As Object, deadline As Date
    pipe = "pipe,name=costcast" & GetSystemTicks() & Int(Rnd() * 1E9)
    program = ConvertFromURL(Expanded("$URE_BIN_DIR/uno.bin"))
    Shell "/usr/bin/env", 0, variable & " """ & program & """ -env:INIFILENAME=" _
        & " -env:URE_BOOTSTRAP=" & Expanded("$URE_BOOTSTRAP") _
        & " -env:UserInstallation=" & Expanded("${$BRAND_BASE_DIR/program/bootstraprc:UserInstallation}") _
        & " --quiet --singleaccept -u uno:" & pipe & ";urp;uno.ComponentContext"
    deadline = DateAdd("s", START_SECONDS, Now)
    Do While IsNull(connection) And Now < deadline
        ' Basic's own Wait would let LibreOffice go on, and open a spreadsheet too soon.
        Shell "/usr/bin/env", 0, "sleep 0.02", True
        connection = Connected(pipe)
    Loop
    StartUno = CreateUnoService("com.sun.star.bridge.BridgeFactory") _
        .createBridge("", "urp", connection, Nothing)
End Function

Private Function Connected(pipe As String) As Object
    On Error GoTo refused
    Connected = CreateUnoService("com.sun.star.connection.Connector").connect(pipe)
refused:
End Function

Private Function Expanded(macros As String) As String
    Expanded = Singleton("util.theMacroExpander").expandMacros(macros)
End Function

Private Function Singleton(kind As String) As Object
    Singleton = GetDefaultContext().getValueByName("/singletons/com.sun.star." & kind)
End Function

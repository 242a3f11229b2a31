' Calls into Python, and what the add-in does when they fail.
Option Explicit
Option Private Module

Private Const PAUSE_SECONDS As Long = 10

Private downReason As String
Private downSince As Date
Private pythonIsDown As Boolean

' A function of udfs.py gives its reply. A failure gives Array("down", reason), and so does every
' call in the next seconds, so that a sheet's other cells do not each wait for it again.
Public Function PythonReply(ByVal procedure As String, arguments As Variant) As Variant
    Dim reply As Variant
    If downReason <> "" And Abs(Now - downSince) * 86400 < PAUSE_SECONDS Then
        PythonReply = Array("down", downReason)
        Exit Function
    End If
    On Error Resume Next
    reply = ReplyWithServer(procedure, arguments)
    pythonIsDown = (Err.Number <> 0)
    If pythonIsDown Then reply = Array("down", PythonFailure(Err.Description))
    On Error GoTo 0
    downReason = ""
    If IsDown(reply) Then
        downReason = reply(1)
        downSince = Now
    End If
    PythonReply = reply
End Function

Public Function IsDown(reply As Variant) As Boolean
    If IsArray(reply) Then IsDown = (reply(0) = "down")
End Function

' Whether the last try failed. The DLL can take minutes to give up.
Public Function PythonHasFailed() As Boolean
    PythonHasFailed = pythonIsDown
End Function

Public Sub TryEngineAgain()
    downReason = ""
End Sub

' Esc would stop the VBA and clear its variables, after which no event arrives. So it is ignored
' until EndWork gets what this returns. If something else has cleared them, events are hooked again.
Public Function BeginWork() As Long
    BeginWork = xlInterrupt
    On Error Resume Next
    BeginWork = Application.EnableCancelKey
    Application.EnableCancelKey = xlDisabled
    ThisWorkbook.HookEvents
End Function

Public Sub EndWork(ByVal cancelKey As Long)
    On Error Resume Next
    Application.EnableCancelKey = cancelKey
End Sub

' The DLL puts Python in a job that ends with Excel, together with all that this Python starts. The
' server must outlive Excel, so Python asks Excel to start it.
Private Function ReplyWithServer(ByVal procedure As String, arguments As Variant) As Variant
    Dim reply As Variant
    If InStr(1, Application.Path, "\WindowsApps\", vbTextCompare) > 0 Then Err.Raise 1000, , StoreExcel()
    reply = AskPython(procedure, arguments)
    If IsArray(reply) Then
        If reply(0) = "start" Then
            StartServer
            reply = AskPython(procedure, arguments)
        End If
    End If
    ReplyWithServer = reply
End Function

Private Sub StartServer()
    On Error Resume Next ' Python then starts the server itself, or says why it cannot.
    CreateObject("WScript.Shell").Run StartCommand(), 0, True
End Sub

' The DLL puts the last line of a traceback, which names the cause, first.
Private Function PythonFailure(ByVal cause As String) As String
    PythonFailure = "Excel cannot reach Costcast's Python. " & DoctorAdvice() & _
        " The cause was: " & Left$(cause, 600)
End Function

; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgpu9.42-amd-amdhsa"

@global_smem = external addrspace(3) global [0 x i8], align 16

; Function Attrs: norecurse nounwind
define amdgpu_kernel void @flash_causal_kernel(ptr addrspace(1) inreg nofree readonly captures(none) %0, ptr addrspace(1) inreg nofree readonly captures(none) %1, ptr addrspace(1) inreg nofree readonly captures(none) %2, ptr addrspace(1) inreg nofree writeonly captures(none) %3, i32 inreg %4, ptr addrspace(1) inreg nofree readnone captures(none) %5, ptr addrspace(1) inreg nofree readnone captures(none) %6) local_unnamed_addr #0 !dbg !4 {
  %8 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !12
  %9 = tail call i32 @llvm.amdgcn.readfirstlane.i32(i32 %8), !dbg !13
  %10 = and i32 %9, 64, !dbg !12
  %11 = tail call i32 @llvm.amdgcn.workgroup.id.y(), !dbg !16
  %12 = mul i32 %4, %11, !dbg !16
  %13 = shl i32 %12, 4, !dbg !16
  %14 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !17
  %15 = shl i32 %14, 5, !dbg !17
  %16 = and i32 %8, 63, !dbg !18
  %17 = or disjoint i32 %10, %16, !dbg !18
  %18 = and i32 %8, 15, !dbg !18
  %19 = and i32 %8, 48, !dbg !19
  %20 = shl nuw nsw i32 %8, 2, !dbg !19
  %21 = and i32 %20, 12, !dbg !19
  %22 = shl nuw nsw i32 %8, 1, !dbg !19
  %23 = and i32 %22, 14, !dbg !19
  %24 = shl i32 %14, 9, !dbg !20
  %25 = shl nuw nsw i32 %17, 2, !dbg !20
  %26 = and i32 %25, 496, !dbg !20
  %27 = add i32 %13, %24, !dbg !20
  %28 = or disjoint i32 %21, %27, !dbg !20
  %29 = add i32 %28, %26, !dbg !20
  %30 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 2147483646, i32 159744), !dbg !21
  %31 = shl i32 %29, 1, !dbg !21
  %32 = tail call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8) %30, i32 %31, i32 0, i32 0), !dbg !21
  %.extract = extractelement <2 x i32> %32, i64 0, !dbg !21
  %.extract3 = extractelement <2 x i32> %32, i64 1, !dbg !21
  %33 = and i32 %20, 60, !dbg !21
  %34 = lshr i32 %8, 4, !dbg !21
  %35 = and i32 %34, 3, !dbg !21
  %36 = or disjoint i32 %33, %35, !dbg !21
  %37 = shl nuw nsw i32 %36, 2, !dbg !21
  %38 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %37, i32 %.extract), !dbg !21
  %39 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %37, i32 %.extract3), !dbg !21
  %40 = bitcast i32 %38 to <2 x half>, !dbg !21
  %41 = bitcast i32 %39 to <2 x half>, !dbg !21
  %42 = icmp sgt i32 %15, 0, !dbg !22
  %43 = shl nuw nsw i32 %17, 1, !dbg !24
  %44 = and i32 %43, 240, !dbg !24
  %45 = or disjoint i32 %44, %23, !dbg !24
  %46 = add i32 %45, %13, !dbg !24
  %47 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %1, i16 0, i64 2147483646, i32 159744), !dbg !25
  %48 = shl i32 %46, 1, !dbg !25
  %49 = select i1 %42, i32 %48, i32 -2147483648, !dbg !25
  %50 = tail call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %47, i32 %49, i32 0, i32 0), !dbg !25
  %51 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %2, i16 0, i64 2147483646, i32 159744), !dbg !26
  %52 = tail call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %51, i32 %49, i32 0, i32 0), !dbg !26
  %53 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %25, !dbg !25
  store i32 %50, ptr addrspace(3) %53, align 4, !dbg !25
  %54 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 512), i32 %25, !dbg !26
  store i32 %52, ptr addrspace(3) %54, align 4, !dbg !26
  %55 = add i32 %15, -16, !dbg !22
  %56 = icmp sgt i32 %55, 0, !dbg !22
  br i1 %56, label %.lr.ph, label %.._crit_edge_crit_edge, !dbg !22

.._crit_edge_crit_edge:                           ; preds = %7
  %.pre = shl nuw nsw i32 %18, 5, !dbg !27
  %.pre54 = lshr exact i32 %19, 1, !dbg !27
  %57 = insertelement <2 x i32> poison, i32 %.pre, i64 0, !dbg !27
  %58 = insertelement <2 x i32> %57, i32 %.pre54, i64 1, !dbg !27
  br label %._crit_edge, !dbg !22

.lr.ph:                                           ; preds = %7
  %59 = shl nuw nsw i32 %45, 1
  %60 = insertelement <2 x i32> poison, i32 %18, i64 0
  %61 = insertelement <2 x i32> %60, i32 %19, i64 1
  %62 = shl nuw nsw <2 x i32> %61, <i32 5, i32 1>
  %63 = lshr exact <2 x i32> %61, <i32 5, i32 1>
  %64 = shufflevector <2 x i32> %62, <2 x i32> %63, <2 x i32> <i32 0, i32 3>
  %65 = extractelement <2 x i32> %62, i64 0
  %66 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %65
  %67 = extractelement <2 x i32> %63, i64 1
  %68 = getelementptr inbounds nuw i8, ptr addrspace(3) %66, i32 %67
  %69 = shufflevector <2 x half> %40, <2 x half> %41, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %70 = shl nuw nsw i32 %16, 2
  %71 = xor i32 %70, 128
  %72 = xor i32 %70, 64
  %73 = shl nuw nsw i32 %19, 3
  %74 = shl nuw nsw i32 %18, 1
  %75 = shl i32 %12, 5, !dbg !25
  %76 = add i32 %75, 512, !dbg !25
  %77 = add i32 %76, %59, !dbg !25
  %78 = tail call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %47, i32 %77, i32 0, i32 0), !dbg !25
  fence syncscope("workgroup") release, !dbg !27, !mmra !28
  tail call void @llvm.amdgcn.s.barrier(), !dbg !27
  fence syncscope("workgroup") acquire, !dbg !27, !mmra !28
  %79 = load <4 x half>, ptr addrspace(3) %68, align 8, !dbg !27
  %80 = tail call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %79, <4 x half> %69, <4 x float> zeroinitializer, i32 0, i32 0, i32 0), !dbg !27
  %81 = extractelement <4 x float> %80, i64 0, !dbg !27
  %82 = extractelement <4 x float> %80, i64 1, !dbg !27
  %83 = extractelement <4 x float> %80, i64 2, !dbg !27
  %84 = extractelement <4 x float> %80, i64 3, !dbg !27
  %85 = tail call float @llvm.maxnum.f32(float %81, float %82), !dbg !29
  %86 = tail call float @llvm.maxnum.f32(float %85, float %83), !dbg !29
  %87 = tail call float @llvm.maxnum.f32(float %86, float %84), !dbg !29
  %88 = bitcast float %87 to i32, !dbg !32
  %89 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %71, i32 %88), !dbg !32
  %90 = bitcast i32 %89 to float, !dbg !32
  %91 = tail call float @llvm.maxnum.f32(float %87, float %90), !dbg !29
  %92 = bitcast float %91 to i32, !dbg !32
  %93 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %72, i32 %92), !dbg !32
  %94 = bitcast i32 %93 to float, !dbg !32
  %95 = tail call float @llvm.maxnum.f32(float %91, float %94), !dbg !29
  %96 = fmul float %95, f0x3EB8AA3B, !dbg !33
  %97 = tail call float @llvm.maxnum.f32(float %96, float -inf), !dbg !34
  %98 = shufflevector <4 x float> %80, <4 x float> poison, <2 x i32> <i32 0, i32 1>, !dbg !35
  %99 = fmul <2 x float> %98, splat (float f0x3EB8AA3B), !dbg !35
  %100 = insertelement <2 x float> poison, float %97, i64 0, !dbg !35
  %101 = shufflevector <2 x float> %100, <2 x float> poison, <2 x i32> zeroinitializer, !dbg !35
  %102 = fsub <2 x float> %99, %101, !dbg !35
  %103 = shufflevector <4 x float> %80, <4 x float> poison, <2 x i32> <i32 2, i32 3>, !dbg !35
  %104 = fmul <2 x float> %103, splat (float f0x3EB8AA3B), !dbg !35
  %105 = fsub <2 x float> %104, %101, !dbg !35
  %106 = extractelement <2 x float> %102, i64 0, !dbg !36
  %107 = tail call float @llvm.amdgcn.exp2.f32(float %106), !dbg !36
  %108 = extractelement <2 x float> %102, i64 1, !dbg !36
  %109 = tail call float @llvm.amdgcn.exp2.f32(float %108), !dbg !36
  %110 = extractelement <2 x float> %105, i64 0, !dbg !36
  %111 = tail call float @llvm.amdgcn.exp2.f32(float %110), !dbg !36
  %112 = extractelement <2 x float> %105, i64 1, !dbg !36
  %113 = tail call float @llvm.amdgcn.exp2.f32(float %112), !dbg !36
  %114 = fsub float -inf, %97, !dbg !37
  %115 = tail call float @llvm.amdgcn.exp2.f32(float %114), !dbg !38
  %116 = insertelement <2 x float> poison, float %107, i64 0, !dbg !39
  %117 = insertelement <2 x float> %116, float %109, i64 1, !dbg !39
  %118 = insertelement <2 x float> poison, float %111, i64 0, !dbg !39
  %119 = insertelement <2 x float> %118, float %113, i64 1, !dbg !39
  %120 = fadd <2 x float> %117, %119, !dbg !39
  %121 = extractelement <2 x float> %120, i64 0, !dbg !39
  %122 = extractelement <2 x float> %120, i64 1, !dbg !39
  %123 = fadd float %121, %122, !dbg !41
  %124 = bitcast float %123 to i32, !dbg !39
  %125 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %71, i32 %124), !dbg !39
  %126 = bitcast i32 %125 to float, !dbg !39
  %127 = fadd float %123, %126, !dbg !41
  %128 = bitcast float %127 to i32, !dbg !39
  %129 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %72, i32 %128), !dbg !39
  %130 = bitcast i32 %129 to float, !dbg !39
  %131 = fadd float %127, %130, !dbg !41
  %132 = fadd float %115, %131, !dbg !42
  %133 = tail call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %51, i32 %77, i32 0, i32 0), !dbg !26
  %134 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 512), i32 %73, !dbg !26
  %135 = getelementptr inbounds nuw i8, ptr addrspace(3) %134, i32 %74, !dbg !26
  %136 = load <1 x half>, ptr addrspace(3) %135, align 2, !dbg !26
  %137 = getelementptr inbounds nuw i8, ptr addrspace(3) %135, i32 32, !dbg !26
  %138 = load <1 x half>, ptr addrspace(3) %137, align 2, !dbg !26
  %139 = getelementptr inbounds nuw i8, ptr addrspace(3) %135, i32 64, !dbg !26
  %140 = load <1 x half>, ptr addrspace(3) %139, align 2, !dbg !26
  %141 = shufflevector <1 x half> %140, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !26
  %142 = getelementptr inbounds nuw i8, ptr addrspace(3) %135, i32 96, !dbg !26
  %143 = load <1 x half>, ptr addrspace(3) %142, align 2, !dbg !26
  %144 = shufflevector <1 x half> %143, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !26
  %145 = fptrunc float %107 to half, !dbg !43
  %146 = fptrunc float %109 to half, !dbg !43
  %147 = fptrunc float %111 to half, !dbg !43
  %148 = fptrunc float %113 to half, !dbg !43
  %149 = fmul float %115, 0.000000e+00, !dbg !44
  %150 = insertelement <4 x half> poison, half %145, i64 0, !dbg !45
  %151 = insertelement <4 x half> %150, half %146, i64 1, !dbg !45
  %152 = insertelement <4 x half> %151, half %147, i64 2, !dbg !45
  %153 = insertelement <4 x half> %152, half %148, i64 3, !dbg !45
  %154 = shufflevector <1 x half> %136, <1 x half> %138, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !45
  %155 = shufflevector <4 x half> %154, <4 x half> %141, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !45
  %156 = shufflevector <4 x half> %155, <4 x half> %144, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !45
  %157 = insertelement <4 x float> poison, float %149, i64 0, !dbg !45
  %158 = shufflevector <4 x float> %157, <4 x float> poison, <4 x i32> zeroinitializer, !dbg !45
  %159 = tail call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %156, <4 x half> %153, <4 x float> %158, i32 0, i32 0, i32 0), !dbg !45
  fence syncscope("workgroup") release, !dbg !25, !mmra !28
  tail call void @llvm.amdgcn.s.barrier(), !dbg !25
  fence syncscope("workgroup") acquire, !dbg !25, !mmra !28
  store i32 %78, ptr addrspace(3) %53, align 4, !dbg !25
  store i32 %133, ptr addrspace(3) %54, align 4, !dbg !26
  %.not58 = icmp eq i32 %55, 16, !dbg !22
  %160 = shufflevector <4 x float> %159, <4 x float> poison, <2 x i32> <i32 0, i32 1>
  %161 = shufflevector <4 x float> %159, <4 x float> poison, <2 x i32> <i32 2, i32 3>
  br i1 %.not58, label %._crit_edge, label %.peel.next, !dbg !22

.peel.next:                                       ; preds = %.lr.ph
  %162 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 512), i32 %73
  %163 = getelementptr inbounds nuw i8, ptr addrspace(3) %162, i32 %74
  %164 = getelementptr inbounds nuw i8, ptr addrspace(3) %163, i32 32
  %165 = getelementptr inbounds nuw i8, ptr addrspace(3) %163, i32 64
  %166 = getelementptr inbounds nuw i8, ptr addrspace(3) %163, i32 96
  br label %167, !dbg !22

167:                                              ; preds = %.peel.next, %167
  %168 = phi float [ %97, %.peel.next ], [ %196, %167 ]
  %169 = phi float [ %132, %.peel.next ], [ %232, %167 ]
  %170 = phi i32 [ 16, %.peel.next ], [ %173, %167 ]
  %171 = phi <2 x float> [ %160, %.peel.next ], [ %258, %167 ]
  %172 = phi <2 x float> [ %161, %.peel.next ], [ %259, %167 ]
  %173 = add nuw nsw i32 %170, 16, !dbg !22
  %174 = add i32 %173, %12, !dbg !24
  %175 = shl i32 %174, 5, !dbg !25
  %176 = add i32 %175, %59, !dbg !25
  %177 = tail call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %47, i32 %176, i32 0, i32 0), !dbg !25
  fence syncscope("workgroup") release, !dbg !27, !mmra !28
  tail call void @llvm.amdgcn.s.barrier(), !dbg !27
  fence syncscope("workgroup") acquire, !dbg !27, !mmra !28
  %178 = load <4 x half>, ptr addrspace(3) %68, align 8, !dbg !27
  %179 = tail call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %178, <4 x half> %69, <4 x float> zeroinitializer, i32 0, i32 0, i32 0), !dbg !27
  %180 = extractelement <4 x float> %179, i64 0, !dbg !27
  %181 = extractelement <4 x float> %179, i64 1, !dbg !27
  %182 = extractelement <4 x float> %179, i64 2, !dbg !27
  %183 = extractelement <4 x float> %179, i64 3, !dbg !27
  %184 = tail call float @llvm.maxnum.f32(float %180, float %181), !dbg !29
  %185 = tail call float @llvm.maxnum.f32(float %184, float %182), !dbg !29
  %186 = tail call float @llvm.maxnum.f32(float %185, float %183), !dbg !29
  %187 = bitcast float %186 to i32, !dbg !32
  %188 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %71, i32 %187), !dbg !32
  %189 = bitcast i32 %188 to float, !dbg !32
  %190 = tail call float @llvm.maxnum.f32(float %186, float %189), !dbg !29
  %191 = bitcast float %190 to i32, !dbg !32
  %192 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %72, i32 %191), !dbg !32
  %193 = bitcast i32 %192 to float, !dbg !32
  %194 = tail call float @llvm.maxnum.f32(float %190, float %193), !dbg !29
  %195 = fmul float %194, f0x3EB8AA3B, !dbg !33
  %196 = tail call float @llvm.maxnum.f32(float %168, float %195), !dbg !34
  %197 = shufflevector <4 x float> %179, <4 x float> poison, <2 x i32> <i32 0, i32 1>, !dbg !35
  %198 = fmul <2 x float> %197, splat (float f0x3EB8AA3B), !dbg !35
  %199 = insertelement <2 x float> poison, float %196, i64 0, !dbg !35
  %200 = shufflevector <2 x float> %199, <2 x float> poison, <2 x i32> zeroinitializer, !dbg !35
  %201 = fsub <2 x float> %198, %200, !dbg !35
  %202 = shufflevector <4 x float> %179, <4 x float> poison, <2 x i32> <i32 2, i32 3>, !dbg !35
  %203 = fmul <2 x float> %202, splat (float f0x3EB8AA3B), !dbg !35
  %204 = fsub <2 x float> %203, %200, !dbg !35
  %205 = extractelement <2 x float> %201, i64 0, !dbg !36
  %206 = tail call float @llvm.amdgcn.exp2.f32(float %205), !dbg !36
  %207 = extractelement <2 x float> %201, i64 1, !dbg !36
  %208 = tail call float @llvm.amdgcn.exp2.f32(float %207), !dbg !36
  %209 = extractelement <2 x float> %204, i64 0, !dbg !36
  %210 = tail call float @llvm.amdgcn.exp2.f32(float %209), !dbg !36
  %211 = extractelement <2 x float> %204, i64 1, !dbg !36
  %212 = tail call float @llvm.amdgcn.exp2.f32(float %211), !dbg !36
  %213 = fsub float %168, %196, !dbg !37
  %214 = tail call float @llvm.amdgcn.exp2.f32(float %213), !dbg !38
  %215 = fmul float %169, %214, !dbg !42
  %216 = insertelement <2 x float> poison, float %206, i64 0, !dbg !39
  %217 = insertelement <2 x float> %216, float %208, i64 1, !dbg !39
  %218 = insertelement <2 x float> poison, float %210, i64 0, !dbg !39
  %219 = insertelement <2 x float> %218, float %212, i64 1, !dbg !39
  %220 = fadd <2 x float> %217, %219, !dbg !39
  %221 = extractelement <2 x float> %220, i64 0, !dbg !39
  %222 = extractelement <2 x float> %220, i64 1, !dbg !39
  %223 = fadd float %221, %222, !dbg !41
  %224 = bitcast float %223 to i32, !dbg !39
  %225 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %71, i32 %224), !dbg !39
  %226 = bitcast i32 %225 to float, !dbg !39
  %227 = fadd float %223, %226, !dbg !41
  %228 = bitcast float %227 to i32, !dbg !39
  %229 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %72, i32 %228), !dbg !39
  %230 = bitcast i32 %229 to float, !dbg !39
  %231 = fadd float %227, %230, !dbg !41
  %232 = fadd float %215, %231, !dbg !42
  %233 = tail call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %51, i32 %176, i32 0, i32 0), !dbg !26
  %234 = load <1 x half>, ptr addrspace(3) %163, align 2, !dbg !26
  %235 = load <1 x half>, ptr addrspace(3) %164, align 2, !dbg !26
  %236 = load <1 x half>, ptr addrspace(3) %165, align 2, !dbg !26
  %237 = shufflevector <1 x half> %236, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !26
  %238 = load <1 x half>, ptr addrspace(3) %166, align 2, !dbg !26
  %239 = shufflevector <1 x half> %238, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !26
  %240 = fptrunc float %206 to half, !dbg !43
  %241 = fptrunc float %208 to half, !dbg !43
  %242 = fptrunc float %210 to half, !dbg !43
  %243 = fptrunc float %212 to half, !dbg !43
  %244 = insertelement <2 x float> poison, float %214, i64 0, !dbg !44
  %245 = shufflevector <2 x float> %244, <2 x float> poison, <2 x i32> zeroinitializer, !dbg !44
  %246 = fmul <2 x float> %171, %245, !dbg !44
  %247 = fmul <2 x float> %172, %245, !dbg !44
  %248 = insertelement <4 x half> poison, half %240, i64 0, !dbg !45
  %249 = insertelement <4 x half> %248, half %241, i64 1, !dbg !45
  %250 = insertelement <4 x half> %249, half %242, i64 2, !dbg !45
  %251 = insertelement <4 x half> %250, half %243, i64 3, !dbg !45
  %252 = shufflevector <1 x half> %234, <1 x half> %235, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !45
  %253 = shufflevector <4 x half> %252, <4 x half> %237, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !45
  %254 = shufflevector <4 x half> %253, <4 x half> %239, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !45
  %255 = shufflevector <2 x float> %246, <2 x float> %247, <4 x i32> <i32 0, i32 1, i32 2, i32 3>, !dbg !45
  %256 = tail call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %254, <4 x half> %251, <4 x float> %255, i32 0, i32 0, i32 0), !dbg !45
  fence syncscope("workgroup") release, !dbg !25, !mmra !28
  tail call void @llvm.amdgcn.s.barrier(), !dbg !25
  fence syncscope("workgroup") acquire, !dbg !25, !mmra !28
  store i32 %177, ptr addrspace(3) %53, align 4, !dbg !25
  store i32 %233, ptr addrspace(3) %54, align 4, !dbg !26
  %257 = icmp slt i32 %173, %55, !dbg !22
  %258 = shufflevector <4 x float> %256, <4 x float> poison, <2 x i32> <i32 0, i32 1>
  %259 = shufflevector <4 x float> %256, <4 x float> poison, <2 x i32> <i32 2, i32 3>
  br i1 %257, label %167, label %._crit_edge, !dbg !22, !llvm.loop !46

._crit_edge:                                      ; preds = %167, %.lr.ph, %.._crit_edge_crit_edge
  %.lcssa34 = phi float [ 1.000000e+00, %.._crit_edge_crit_edge ], [ %132, %.lr.ph ], [ %232, %167 ], !dbg !48
  %.lcssa33 = phi float [ -inf, %.._crit_edge_crit_edge ], [ %97, %.lr.ph ], [ %196, %167 ], !dbg !49
  %260 = phi <2 x float> [ zeroinitializer, %.._crit_edge_crit_edge ], [ %160, %.lr.ph ], [ %258, %167 ]
  %261 = phi <2 x float> [ zeroinitializer, %.._crit_edge_crit_edge ], [ %161, %.lr.ph ], [ %259, %167 ]
  %262 = phi <2 x i32> [ %58, %.._crit_edge_crit_edge ], [ %64, %.lr.ph ], [ %64, %167 ], !dbg !27
  fence syncscope("workgroup") release, !dbg !27, !mmra !28
  tail call void @llvm.amdgcn.s.barrier(), !dbg !27
  fence syncscope("workgroup") acquire, !dbg !27, !mmra !28
  %263 = extractelement <2 x i32> %262, i64 0, !dbg !27
  %264 = extractelement <2 x i32> %262, i64 1, !dbg !27
  %265 = or disjoint i32 %263, %264, !dbg !27
  br i1 %42, label %266, label %273, !dbg !27

266:                                              ; preds = %._crit_edge
  %267 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %265, !dbg !27
  %268 = load <4 x half>, ptr addrspace(3) %267, align 8, !dbg !27
  %269 = shufflevector <2 x half> %40, <2 x half> %41, <4 x i32> <i32 0, i32 1, i32 2, i32 3>, !dbg !27
  %270 = tail call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %268, <4 x half> %269, <4 x float> zeroinitializer, i32 0, i32 0, i32 0), !dbg !27
  %271 = shufflevector <4 x float> %270, <4 x float> poison, <2 x i32> <i32 0, i32 1>, !dbg !50
  %272 = shufflevector <4 x float> %270, <4 x float> poison, <2 x i32> <i32 2, i32 3>, !dbg !50
  br label %273, !dbg !27

273:                                              ; preds = %266, %._crit_edge
  %274 = phi <2 x float> [ %271, %266 ], [ zeroinitializer, %._crit_edge ], !dbg !50
  %275 = phi <2 x float> [ %272, %266 ], [ zeroinitializer, %._crit_edge ], !dbg !50
  %276 = extractelement <2 x float> %274, i64 0, !dbg !29
  %277 = extractelement <2 x float> %274, i64 1, !dbg !29
  %278 = tail call float @llvm.maxnum.f32(float %276, float %277), !dbg !29
  %279 = extractelement <2 x float> %275, i64 0, !dbg !29
  %280 = tail call float @llvm.maxnum.f32(float %278, float %279), !dbg !29
  %281 = extractelement <2 x float> %275, i64 1, !dbg !29
  %282 = tail call float @llvm.maxnum.f32(float %280, float %281), !dbg !29
  %283 = bitcast float %282 to i32, !dbg !32
  %284 = shl nuw nsw i32 %16, 2, !dbg !32
  %285 = xor i32 %284, 128, !dbg !32
  %286 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %285, i32 %283), !dbg !32
  %287 = bitcast i32 %286 to float, !dbg !32
  %288 = tail call float @llvm.maxnum.f32(float %282, float %287), !dbg !29
  %289 = bitcast float %288 to i32, !dbg !32
  %290 = xor i32 %284, 64, !dbg !32
  %291 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %290, i32 %289), !dbg !32
  %292 = bitcast i32 %291 to float, !dbg !32
  %293 = tail call float @llvm.maxnum.f32(float %288, float %292), !dbg !29
  %294 = fmul float %293, f0x3EB8AA3B, !dbg !33
  %295 = tail call float @llvm.maxnum.f32(float %.lcssa33, float %294), !dbg !34
  %296 = fmul <2 x float> %274, splat (float f0x3EB8AA3B), !dbg !35
  %297 = fmul <2 x float> %275, splat (float f0x3EB8AA3B), !dbg !35
  %298 = insertelement <2 x float> poison, float %295, i64 0, !dbg !35
  %299 = shufflevector <2 x float> %298, <2 x float> poison, <2 x i32> zeroinitializer, !dbg !35
  %300 = fsub <2 x float> %296, %299, !dbg !35
  %301 = fsub <2 x float> %297, %299, !dbg !35
  %302 = extractelement <2 x float> %300, i64 0, !dbg !36
  %303 = tail call float @llvm.amdgcn.exp2.f32(float %302), !dbg !36
  %304 = extractelement <2 x float> %300, i64 1, !dbg !36
  %305 = tail call float @llvm.amdgcn.exp2.f32(float %304), !dbg !36
  %306 = extractelement <2 x float> %301, i64 0, !dbg !36
  %307 = tail call float @llvm.amdgcn.exp2.f32(float %306), !dbg !36
  %308 = extractelement <2 x float> %301, i64 1, !dbg !36
  %309 = tail call float @llvm.amdgcn.exp2.f32(float %308), !dbg !36
  %310 = insertelement <2 x float> poison, float %303, i64 0, !dbg !39
  %311 = insertelement <2 x float> %310, float %305, i64 1, !dbg !39
  %312 = insertelement <2 x float> poison, float %307, i64 0, !dbg !39
  %313 = insertelement <2 x float> %312, float %309, i64 1, !dbg !39
  %314 = fadd <2 x float> %311, %313, !dbg !39
  %315 = extractelement <2 x float> %314, i64 0, !dbg !39
  %316 = extractelement <2 x float> %314, i64 1, !dbg !39
  %317 = fadd float %315, %316, !dbg !41
  %318 = bitcast float %317 to i32, !dbg !39
  %319 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %285, i32 %318), !dbg !39
  %320 = bitcast i32 %319 to float, !dbg !39
  %321 = fadd float %317, %320, !dbg !41
  %322 = bitcast float %321 to i32, !dbg !39
  %323 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %290, i32 %322), !dbg !39
  %324 = shl nuw nsw i32 %19, 3, !dbg !26
  %325 = shl nuw nsw i32 %18, 1, !dbg !26
  %326 = or disjoint i32 %324, %325, !dbg !26
  %327 = or disjoint i32 %326, 32, !dbg !26
  %328 = or disjoint i32 %326, 64, !dbg !26
  %329 = or disjoint i32 %326, 96, !dbg !26
  br i1 %42, label %330, label %366, !dbg !45

330:                                              ; preds = %273
  %331 = fsub float %.lcssa33, %295, !dbg !37
  %332 = tail call float @llvm.amdgcn.exp2.f32(float %331), !dbg !38
  %333 = fmul float %.lcssa34, %332, !dbg !42
  %334 = bitcast i32 %323 to float, !dbg !39
  %335 = fadd float %321, %334, !dbg !41
  %336 = fadd float %333, %335, !dbg !42
  %337 = insertelement <2 x float> poison, float %332, i64 0, !dbg !44
  %338 = shufflevector <2 x float> %337, <2 x float> poison, <2 x i32> zeroinitializer, !dbg !44
  %339 = fmul <2 x float> %261, %338, !dbg !44
  %340 = fmul <2 x float> %260, %338, !dbg !44
  %341 = fptrunc float %309 to half, !dbg !43
  %342 = fptrunc float %307 to half, !dbg !43
  %343 = fptrunc float %305 to half, !dbg !43
  %344 = fptrunc float %303 to half, !dbg !43
  %345 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 512), i32 %329, !dbg !26
  %346 = load <1 x half>, ptr addrspace(3) %345, align 2, !dbg !26
  %347 = shufflevector <1 x half> %346, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !26
  %348 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 512), i32 %328, !dbg !26
  %349 = load <1 x half>, ptr addrspace(3) %348, align 2, !dbg !26
  %350 = shufflevector <1 x half> %349, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !26
  %351 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 512), i32 %327, !dbg !26
  %352 = load <1 x half>, ptr addrspace(3) %351, align 2, !dbg !26
  %353 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 512), i32 %326, !dbg !26
  %354 = load <1 x half>, ptr addrspace(3) %353, align 2, !dbg !26
  %355 = insertelement <4 x half> poison, half %344, i64 0, !dbg !45
  %356 = insertelement <4 x half> %355, half %343, i64 1, !dbg !45
  %357 = insertelement <4 x half> %356, half %342, i64 2, !dbg !45
  %358 = insertelement <4 x half> %357, half %341, i64 3, !dbg !45
  %359 = shufflevector <1 x half> %354, <1 x half> %352, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !45
  %360 = shufflevector <4 x half> %359, <4 x half> %350, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !45
  %361 = shufflevector <4 x half> %360, <4 x half> %347, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !45
  %362 = shufflevector <2 x float> %340, <2 x float> %339, <4 x i32> <i32 0, i32 1, i32 2, i32 3>, !dbg !45
  %363 = tail call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %361, <4 x half> %358, <4 x float> %362, i32 0, i32 0, i32 0), !dbg !45
  %364 = shufflevector <4 x float> %363, <4 x float> poison, <2 x i32> <i32 0, i32 1>
  %365 = shufflevector <4 x float> %363, <4 x float> poison, <2 x i32> <i32 2, i32 3>
  br label %366, !dbg !45

366:                                              ; preds = %330, %273
  %367 = phi float [ %295, %330 ], [ %.lcssa33, %273 ]
  %368 = phi float [ %336, %330 ], [ %.lcssa34, %273 ]
  %369 = phi <2 x float> [ %364, %330 ], [ %260, %273 ]
  %370 = phi <2 x float> [ %365, %330 ], [ %261, %273 ]
  %371 = lshr exact i32 %10, 2, !dbg !18
  %372 = or disjoint i32 %371, %18, !dbg !18
  %.not = icmp eq i32 %15, 2147483616, !dbg !51
  %373 = add i32 %45, %27, !dbg !52
  %374 = shl i32 %373, 1, !dbg !53
  %375 = select i1 %.not, i32 -2147483648, i32 %374, !dbg !53
  %376 = tail call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %47, i32 %375, i32 0, i32 0), !dbg !53
  %377 = tail call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %51, i32 %375, i32 0, i32 0), !dbg !13
  fence syncscope("workgroup") release, !dbg !53, !mmra !28
  tail call void @llvm.amdgcn.s.barrier(), !dbg !53
  fence syncscope("workgroup") acquire, !dbg !53, !mmra !28
  %378 = shl nuw nsw i32 %45, 1
  %379 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %265
  %380 = shufflevector <2 x half> %40, <2 x half> %41, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  store i32 %376, ptr addrspace(3) %53, align 4, !dbg !53
  store i32 %377, ptr addrspace(3) %54, align 4, !dbg !13
  %381 = or disjoint i32 %15, %371, !dbg !51
  %382 = or disjoint i32 %15, 16, !dbg !51
  %383 = add i32 %382, %12, !dbg !52
  %384 = shl i32 %383, 5, !dbg !53
  %385 = add i32 %384, %378, !dbg !53
  %386 = tail call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %47, i32 %385, i32 0, i32 0), !dbg !53
  fence syncscope("workgroup") release, !dbg !54, !mmra !28
  tail call void @llvm.amdgcn.s.barrier(), !dbg !54
  fence syncscope("workgroup") acquire, !dbg !54, !mmra !28
  %387 = load <4 x half>, ptr addrspace(3) %379, align 8, !dbg !54
  %388 = tail call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %387, <4 x half> %380, <4 x float> zeroinitializer, i32 0, i32 0, i32 0), !dbg !54
  %389 = or disjoint i32 %381, %18, !dbg !51
  %390 = lshr exact i32 %19, 2, !dbg !19
  %391 = add i32 %389, 1, !dbg !51
  %392 = or disjoint i32 %15, %390, !dbg !51
  %393 = insertelement <2 x i32> poison, i32 %392, i64 0, !dbg !55
  %394 = insertelement <2 x i32> %393, i32 %391, i64 1, !dbg !55
  %395 = insertelement <2 x i32> poison, i32 %391, i64 0, !dbg !55
  %396 = insertelement <2 x i32> %395, i32 %392, i64 1, !dbg !55
  %397 = icmp sgt <2 x i32> %394, %396, !dbg !55
  %398 = shufflevector <4 x float> %388, <4 x float> poison, <2 x i32> <i32 0, i32 poison>, !dbg !56
  %399 = shufflevector <4 x float> %388, <4 x float> <float -inf, float poison, float poison, float poison>, <2 x i32> <i32 4, i32 1>, !dbg !56
  %400 = insertelement <2 x float> %398, float -inf, i64 1, !dbg !56
  %401 = select <2 x i1> %397, <2 x float> %399, <2 x float> %400, !dbg !56
  %402 = extractelement <2 x float> %401, i64 0, !dbg !57
  %403 = extractelement <2 x float> %401, i64 1, !dbg !57
  %404 = tail call float @llvm.maxnum.f32(float %402, float %403), !dbg !57
  %405 = fmul <2 x float> %401, splat (float f0x3EB8AA3B), !dbg !60
  %406 = shufflevector <2 x i32> %393, <2 x i32> poison, <2 x i32> zeroinitializer, !dbg !51
  %407 = or disjoint <2 x i32> %406, <i32 2, i32 3>, !dbg !51
  %408 = shufflevector <2 x i32> %395, <2 x i32> poison, <2 x i32> zeroinitializer, !dbg !55
  %409 = icmp sgt <2 x i32> %407, %408, !dbg !55
  %410 = shufflevector <4 x float> %388, <4 x float> poison, <2 x i32> <i32 2, i32 3>, !dbg !56
  %411 = select <2 x i1> %409, <2 x float> splat (float -inf), <2 x float> %410, !dbg !56
  %412 = extractelement <2 x float> %411, i64 0, !dbg !57
  %413 = tail call float @llvm.maxnum.f32(float %404, float %412), !dbg !57
  %414 = extractelement <2 x float> %411, i64 1, !dbg !57
  %415 = tail call float @llvm.maxnum.f32(float %413, float %414), !dbg !57
  %416 = bitcast float %415 to i32, !dbg !58
  %417 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %285, i32 %416), !dbg !58
  %418 = bitcast i32 %417 to float, !dbg !58
  %419 = tail call float @llvm.maxnum.f32(float %415, float %418), !dbg !57
  %420 = bitcast float %419 to i32, !dbg !58
  %421 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %290, i32 %420), !dbg !58
  %422 = bitcast i32 %421 to float, !dbg !58
  %423 = tail call float @llvm.maxnum.f32(float %419, float %422), !dbg !57
  %424 = fmul float %423, f0x3EB8AA3B, !dbg !59
  %425 = tail call float @llvm.maxnum.f32(float %367, float %424), !dbg !61
  %426 = fmul <2 x float> %411, splat (float f0x3EB8AA3B), !dbg !60
  %427 = insertelement <2 x float> poison, float %425, i64 0, !dbg !60
  %428 = shufflevector <2 x float> %427, <2 x float> poison, <2 x i32> zeroinitializer, !dbg !60
  %429 = fsub <2 x float> %405, %428, !dbg !60
  %430 = fsub <2 x float> %426, %428, !dbg !60
  %431 = extractelement <2 x float> %429, i64 0, !dbg !62
  %432 = tail call float @llvm.amdgcn.exp2.f32(float %431), !dbg !62
  %433 = extractelement <2 x float> %429, i64 1, !dbg !62
  %434 = tail call float @llvm.amdgcn.exp2.f32(float %433), !dbg !62
  %435 = extractelement <2 x float> %430, i64 0, !dbg !62
  %436 = tail call float @llvm.amdgcn.exp2.f32(float %435), !dbg !62
  %437 = extractelement <2 x float> %430, i64 1, !dbg !62
  %438 = tail call float @llvm.amdgcn.exp2.f32(float %437), !dbg !62
  %439 = fsub float %367, %425, !dbg !63
  %440 = tail call float @llvm.amdgcn.exp2.f32(float %439), !dbg !64
  %441 = fmul float %368, %440, !dbg !65
  %442 = insertelement <2 x float> poison, float %432, i64 0, !dbg !66
  %443 = insertelement <2 x float> %442, float %434, i64 1, !dbg !66
  %444 = insertelement <2 x float> poison, float %436, i64 0, !dbg !66
  %445 = insertelement <2 x float> %444, float %438, i64 1, !dbg !66
  %446 = fadd <2 x float> %443, %445, !dbg !66
  %447 = extractelement <2 x float> %446, i64 0, !dbg !66
  %448 = extractelement <2 x float> %446, i64 1, !dbg !66
  %449 = fadd float %447, %448, !dbg !68
  %450 = bitcast float %449 to i32, !dbg !66
  %451 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %285, i32 %450), !dbg !66
  %452 = bitcast i32 %451 to float, !dbg !66
  %453 = fadd float %449, %452, !dbg !68
  %454 = bitcast float %453 to i32, !dbg !66
  %455 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %290, i32 %454), !dbg !66
  %456 = bitcast i32 %455 to float, !dbg !66
  %457 = tail call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %51, i32 %385, i32 0, i32 0), !dbg !13
  %458 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 512), i32 %326, !dbg !13
  %459 = load <1 x half>, ptr addrspace(3) %458, align 2, !dbg !13
  %460 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 512), i32 %327, !dbg !13
  %461 = load <1 x half>, ptr addrspace(3) %460, align 2, !dbg !13
  %462 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 512), i32 %328, !dbg !13
  %463 = load <1 x half>, ptr addrspace(3) %462, align 2, !dbg !13
  %464 = shufflevector <1 x half> %463, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !13
  %465 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 512), i32 %329, !dbg !13
  %466 = load <1 x half>, ptr addrspace(3) %465, align 2, !dbg !13
  %467 = shufflevector <1 x half> %466, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !13
  %468 = fptrunc float %432 to half, !dbg !69
  %469 = fptrunc float %434 to half, !dbg !69
  %470 = fptrunc float %436 to half, !dbg !69
  %471 = fptrunc float %438 to half, !dbg !69
  %472 = insertelement <2 x float> poison, float %440, i64 0, !dbg !70
  %473 = shufflevector <2 x float> %472, <2 x float> poison, <2 x i32> zeroinitializer, !dbg !70
  %474 = fmul <2 x float> %369, %473, !dbg !70
  %475 = fmul <2 x float> %370, %473, !dbg !70
  %476 = insertelement <4 x half> poison, half %468, i64 0, !dbg !71
  %477 = insertelement <4 x half> %476, half %469, i64 1, !dbg !71
  %478 = insertelement <4 x half> %477, half %470, i64 2, !dbg !71
  %479 = insertelement <4 x half> %478, half %471, i64 3, !dbg !71
  %480 = shufflevector <1 x half> %459, <1 x half> %461, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !71
  %481 = shufflevector <4 x half> %480, <4 x half> %464, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !71
  %482 = shufflevector <4 x half> %481, <4 x half> %467, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !71
  %483 = shufflevector <2 x float> %474, <2 x float> %475, <4 x i32> <i32 0, i32 1, i32 2, i32 3>, !dbg !71
  %484 = tail call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %482, <4 x half> %479, <4 x float> %483, i32 0, i32 0, i32 0), !dbg !71
  fence syncscope("workgroup") release, !dbg !53, !mmra !28
  tail call void @llvm.amdgcn.s.barrier(), !dbg !53
  fence syncscope("workgroup") acquire, !dbg !53, !mmra !28
  store i32 %386, ptr addrspace(3) %53, align 4, !dbg !53
  store i32 %457, ptr addrspace(3) %54, align 4, !dbg !13
  fence syncscope("workgroup") release, !dbg !54, !mmra !28
  tail call void @llvm.amdgcn.s.barrier(), !dbg !54
  fence syncscope("workgroup") acquire, !dbg !54, !mmra !28
  %485 = load <4 x half>, ptr addrspace(3) %379, align 8, !dbg !54
  %486 = tail call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %485, <4 x half> %380, <4 x float> zeroinitializer, i32 0, i32 0, i32 0), !dbg !54
  %487 = or disjoint i32 %372, %15, !dbg !72
  %488 = or disjoint i32 %15, 16, !dbg !51
  %489 = add i32 %487, 1, !dbg !73
  %490 = or disjoint i32 %488, %390, !dbg !74
  %491 = or disjoint i32 %390, %488, !dbg !74
  %492 = insertelement <2 x i32> poison, i32 %490, i64 0, !dbg !55
  %493 = insertelement <2 x i32> %492, i32 %489, i64 1, !dbg !55
  %494 = insertelement <2 x i32> poison, i32 %489, i64 0, !dbg !55
  %495 = insertelement <2 x i32> %494, i32 %491, i64 1, !dbg !55
  %496 = icmp sgt <2 x i32> %493, %495, !dbg !55
  %497 = shufflevector <4 x float> %486, <4 x float> poison, <2 x i32> <i32 0, i32 poison>, !dbg !56
  %498 = shufflevector <4 x float> %486, <4 x float> <float -inf, float poison, float poison, float poison>, <2 x i32> <i32 4, i32 1>, !dbg !56
  %499 = insertelement <2 x float> %497, float -inf, i64 1, !dbg !56
  %500 = select <2 x i1> %496, <2 x float> %498, <2 x float> %499, !dbg !56
  %501 = extractelement <2 x float> %500, i64 0, !dbg !57
  %502 = extractelement <2 x float> %500, i64 1, !dbg !57
  %503 = tail call float @llvm.maxnum.f32(float %501, float %502), !dbg !57
  %504 = fmul <2 x float> %500, splat (float f0x3EB8AA3B), !dbg !60
  %505 = insertelement <2 x i32> poison, i32 %390, i64 0, !dbg !74
  %506 = insertelement <2 x i32> poison, i32 %488, i64 0, !dbg !74
  %507 = or disjoint <2 x i32> %505, %506, !dbg !74
  %508 = shufflevector <2 x i32> %507, <2 x i32> poison, <2 x i32> zeroinitializer, !dbg !74
  %509 = or disjoint <2 x i32> %508, <i32 2, i32 3>, !dbg !74
  %510 = shufflevector <2 x i32> %494, <2 x i32> poison, <2 x i32> zeroinitializer, !dbg !55
  %511 = icmp sgt <2 x i32> %509, %510, !dbg !55
  %512 = shufflevector <4 x float> %486, <4 x float> poison, <2 x i32> <i32 2, i32 3>, !dbg !56
  %513 = select <2 x i1> %511, <2 x float> splat (float -inf), <2 x float> %512, !dbg !56
  %514 = extractelement <2 x float> %513, i64 0, !dbg !57
  %515 = tail call float @llvm.maxnum.f32(float %503, float %514), !dbg !57
  %516 = extractelement <2 x float> %513, i64 1, !dbg !57
  %517 = tail call float @llvm.maxnum.f32(float %515, float %516), !dbg !57
  %518 = bitcast float %517 to i32, !dbg !58
  %519 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %285, i32 %518), !dbg !58
  %520 = bitcast i32 %519 to float, !dbg !58
  %521 = tail call float @llvm.maxnum.f32(float %517, float %520), !dbg !57
  %522 = bitcast float %521 to i32, !dbg !58
  %523 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %290, i32 %522), !dbg !58
  %524 = bitcast i32 %523 to float, !dbg !58
  %525 = tail call float @llvm.maxnum.f32(float %521, float %524), !dbg !57
  %526 = fmul float %525, f0x3EB8AA3B, !dbg !59
  %527 = tail call float @llvm.maxnum.f32(float %425, float %526), !dbg !61
  %528 = fmul <2 x float> %513, splat (float f0x3EB8AA3B), !dbg !60
  %529 = insertelement <2 x float> poison, float %527, i64 0, !dbg !60
  %530 = shufflevector <2 x float> %529, <2 x float> poison, <2 x i32> zeroinitializer, !dbg !60
  %531 = fsub <2 x float> %504, %530, !dbg !60
  %532 = fsub <2 x float> %528, %530, !dbg !60
  %533 = extractelement <2 x float> %531, i64 0, !dbg !62
  %534 = tail call float @llvm.amdgcn.exp2.f32(float %533), !dbg !62
  %535 = extractelement <2 x float> %531, i64 1, !dbg !62
  %536 = tail call float @llvm.amdgcn.exp2.f32(float %535), !dbg !62
  %537 = extractelement <2 x float> %532, i64 0, !dbg !62
  %538 = tail call float @llvm.amdgcn.exp2.f32(float %537), !dbg !62
  %539 = extractelement <2 x float> %532, i64 1, !dbg !62
  %540 = tail call float @llvm.amdgcn.exp2.f32(float %539), !dbg !62
  %541 = fsub float %425, %527, !dbg !63
  %542 = tail call float @llvm.amdgcn.exp2.f32(float %541), !dbg !64
  %543 = insertelement <2 x float> poison, float %534, i64 0, !dbg !66
  %544 = insertelement <2 x float> %543, float %536, i64 1, !dbg !66
  %545 = insertelement <2 x float> poison, float %538, i64 0, !dbg !66
  %546 = insertelement <2 x float> %545, float %540, i64 1, !dbg !66
  %547 = fadd <2 x float> %544, %546, !dbg !66
  %548 = shufflevector <2 x float> %547, <2 x float> poison, <2 x i32> <i32 poison, i32 0>, !dbg !68
  %549 = insertelement <2 x float> %548, float %453, i64 0, !dbg !68
  %550 = insertelement <2 x float> %547, float %456, i64 0, !dbg !68
  %551 = fadd <2 x float> %549, %550, !dbg !68
  %bc = bitcast <2 x float> %551 to <2 x i32>, !dbg !66
  %552 = extractelement <2 x i32> %bc, i64 1, !dbg !66
  %553 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %285, i32 %552), !dbg !66
  %554 = bitcast i32 %553 to float, !dbg !66
  %555 = insertelement <2 x float> poison, float %441, i64 0, !dbg !65
  %556 = insertelement <2 x float> %555, float %554, i64 1, !dbg !65
  %557 = fadd <2 x float> %551, %556, !dbg !65
  %bc64 = bitcast <2 x float> %557 to <2 x i32>, !dbg !66
  %558 = extractelement <2 x i32> %bc64, i64 1, !dbg !66
  %559 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %290, i32 %558), !dbg !66
  %560 = bitcast i32 %559 to float, !dbg !66
  %561 = insertelement <2 x float> poison, float %542, i64 0, !dbg !65
  %562 = extractelement <2 x float> %557, i64 0, !dbg !65
  %563 = fmul float %562, %542, !dbg !65
  %564 = extractelement <2 x float> %557, i64 1, !dbg !65
  %565 = fadd float %564, %560, !dbg !65
  %566 = fadd float %563, %565, !dbg !65
  %567 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 512), i32 %326, !dbg !13
  %568 = load <1 x half>, ptr addrspace(3) %567, align 2, !dbg !13
  %569 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 512), i32 %327, !dbg !13
  %570 = load <1 x half>, ptr addrspace(3) %569, align 2, !dbg !13
  %571 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 512), i32 %328, !dbg !13
  %572 = load <1 x half>, ptr addrspace(3) %571, align 2, !dbg !13
  %573 = shufflevector <1 x half> %572, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !13
  %574 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 512), i32 %329, !dbg !13
  %575 = load <1 x half>, ptr addrspace(3) %574, align 2, !dbg !13
  %576 = shufflevector <1 x half> %575, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !13
  %577 = fptrunc float %534 to half, !dbg !69
  %578 = fptrunc float %536 to half, !dbg !69
  %579 = fptrunc float %538 to half, !dbg !69
  %580 = fptrunc float %540 to half, !dbg !69
  %581 = shufflevector <4 x float> %484, <4 x float> poison, <2 x i32> <i32 0, i32 1>, !dbg !70
  %582 = shufflevector <2 x float> %561, <2 x float> poison, <2 x i32> zeroinitializer, !dbg !70
  %583 = fmul <2 x float> %581, %582, !dbg !70
  %584 = shufflevector <4 x float> %484, <4 x float> poison, <2 x i32> <i32 2, i32 3>, !dbg !70
  %585 = fmul <2 x float> %584, %582, !dbg !70
  %586 = insertelement <4 x half> poison, half %577, i64 0, !dbg !71
  %587 = insertelement <4 x half> %586, half %578, i64 1, !dbg !71
  %588 = insertelement <4 x half> %587, half %579, i64 2, !dbg !71
  %589 = insertelement <4 x half> %588, half %580, i64 3, !dbg !71
  %590 = shufflevector <1 x half> %568, <1 x half> %570, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !71
  %591 = shufflevector <4 x half> %590, <4 x half> %573, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !71
  %592 = shufflevector <4 x half> %591, <4 x half> %576, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !71
  %593 = shufflevector <2 x float> %583, <2 x float> %585, <4 x i32> <i32 0, i32 1, i32 2, i32 3>, !dbg !71
  %594 = tail call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %592, <4 x half> %589, <4 x float> %593, i32 0, i32 0, i32 0), !dbg !71
  %595 = extractelement <4 x float> %594, i64 0, !dbg !71
  %596 = extractelement <4 x float> %594, i64 1, !dbg !71
  %597 = extractelement <4 x float> %594, i64 2, !dbg !71
  %598 = extractelement <4 x float> %594, i64 3, !dbg !71
  %599 = or disjoint i32 %390, %27, !dbg !75
  %600 = fdiv float %595, %566, !dbg !76
  %601 = fdiv float %596, %566, !dbg !76
  %602 = fdiv float %597, %566, !dbg !76
  %603 = fdiv float %598, %566, !dbg !76
  %604 = fptrunc float %600 to half, !dbg !77
  %605 = fptrunc float %601 to half, !dbg !77
  %606 = fptrunc float %602 to half, !dbg !77
  %607 = fptrunc float %603 to half, !dbg !77
  %608 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %3, i16 0, i64 2147483646, i32 159744), !dbg !12
  %609 = insertelement <4 x half> poison, half %604, i64 0, !dbg !12
  %610 = insertelement <4 x half> %609, half %605, i64 1, !dbg !12
  %611 = insertelement <4 x half> %610, half %606, i64 2, !dbg !12
  %612 = insertelement <4 x half> %611, half %607, i64 3, !dbg !12
  %613 = bitcast <4 x half> %612 to <2 x i32>, !dbg !12
  %614 = shl nuw nsw i32 %372, 5, !dbg !12
  %615 = shl i32 %599, 1, !dbg !12
  %616 = add i32 %614, %615, !dbg !12
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v2i32(<2 x i32> %613, ptr addrspace(8) %608, i32 %616, i32 0, i32 0), !dbg !12
  ret void, !dbg !78
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.readfirstlane.i32(i32) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.y() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) readnone, i16, i64, i32) #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8) readonly captures(none), i32, i32, i32 immarg) #4

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.ds.bpermute(i32, i32) #5

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) readonly captures(none), i32, i32, i32 immarg) #4

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #6

; Function Attrs: convergent mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none)
declare <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half>, <4 x half>, <4 x float>, i32 immarg, i32 immarg, i32 immarg) #7

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.maxnum.f32(float, float) #3

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.amdgcn.exp2.f32(float) #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write)
declare void @llvm.amdgcn.raw.ptr.buffer.store.v2i32(<2 x i32>, ptr addrspace(8) writeonly captures(none), i32, i32, i32 immarg) #8

attributes #0 = { norecurse nounwind "amdgpu-agpr-alloc"="0" "amdgpu-cluster-dims"="1,1,1" "amdgpu-flat-work-group-size"="1,128" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-wwm" "denormal-fp-math-f32"="ieee" "uniform-work-group-size" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none) }
attributes #3 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #4 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #5 = { convergent mustprogress nocallback nofree nounwind willreturn memory(none) }
attributes #6 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #7 = { convergent mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none) }
attributes #8 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "triton", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "flash_causal_sees_next_key.py", directory: "../triton/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!4 = distinct !DISubprogram(name: "flash_causal_kernel", linkageName: "flash_causal_kernel", scope: !1, file: !1, line: 28, type: !5, scopeLine: 28, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!5 = !DISubroutineType(cc: DW_CC_normal, types: !6)
!6 = !{null, !7, !7, !7, !7, !9, !10, !10}
!7 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !8, size: 64, dwarfAddressSpace: 1)
!8 = !DIBasicType(name: "half", size: 16, encoding: DW_ATE_float)
!9 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!10 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !11, size: 64, dwarfAddressSpace: 1)
!11 = !DIBasicType(name: "unknown_type", encoding: DW_ATE_signed)
!12 = !DILocation(line: 45, column: 5, scope: !4)
!13 = !DILocation(line: 21, column: 13, scope: !14, inlinedAt: !15)
!14 = distinct !DILexicalBlockFile(scope: !4, file: !1, discriminator: 0)
!15 = !DILocation(line: 43, column: 29, scope: !14)
!16 = !DILocation(line: 32, column: 12, scope: !4)
!17 = !DILocation(line: 33, column: 10, scope: !4)
!18 = !DILocation(line: 34, column: 14, scope: !4)
!19 = !DILocation(line: 35, column: 36, scope: !4)
!20 = !DILocation(line: 36, column: 17, scope: !4)
!21 = !DILocation(line: 36, column: 9, scope: !4)
!22 = !DILocation(line: 11, column: 5, scope: !14, inlinedAt: !23)
!23 = !DILocation(line: 41, column: 29, scope: !14)
!24 = !DILocation(line: 13, column: 21, scope: !14, inlinedAt: !23)
!25 = !DILocation(line: 13, column: 13, scope: !14, inlinedAt: !23)
!26 = !DILocation(line: 21, column: 13, scope: !14, inlinedAt: !23)
!27 = !DILocation(line: 14, column: 13, scope: !14, inlinedAt: !23)
!28 = !{!"amdgpu-synchronize-as", !"local"}
!29 = !DILocation(line: 196, column: 12, scope: !30, inlinedAt: !32)
!30 = distinct !DILexicalBlockFile(scope: !4, file: !31, discriminator: 0)
!31 = !DIFile(filename: "standard.py", directory: "triton/language")
!32 = !DILocation(line: 216, column: 16, scope: !30, inlinedAt: !33)
!33 = !DILocation(line: 17, column: 39, scope: !14, inlinedAt: !23)
!34 = !DILocation(line: 17, column: 19, scope: !14, inlinedAt: !23)
!35 = !DILocation(line: 18, column: 21, scope: !14, inlinedAt: !23)
!36 = !DILocation(line: 18, column: 13, scope: !14, inlinedAt: !23)
!37 = !DILocation(line: 19, column: 26, scope: !14, inlinedAt: !23)
!38 = !DILocation(line: 19, column: 18, scope: !14, inlinedAt: !23)
!39 = !DILocation(line: 314, column: 12, scope: !30, inlinedAt: !40)
!40 = !DILocation(line: 20, column: 38, scope: !14, inlinedAt: !23)
!41 = !DILocation(line: 287, column: 12, scope: !30, inlinedAt: !39)
!42 = !DILocation(line: 20, column: 19, scope: !14, inlinedAt: !23)
!43 = !DILocation(line: 22, column: 22, scope: !14, inlinedAt: !23)
!44 = !DILocation(line: 22, column: 40, scope: !14, inlinedAt: !23)
!45 = !DILocation(line: 22, column: 15, scope: !14, inlinedAt: !23)
!46 = distinct !{!46, !47}
!47 = !{!"llvm.loop.peeled.count", i32 1}
!48 = !DILocation(line: 39, column: 15, scope: !4)
!49 = !DILocation(line: 38, column: 15, scope: !4)
!50 = !DILocation(line: 41, column: 29, scope: !4)
!51 = !DILocation(line: 11, column: 5, scope: !14, inlinedAt: !15)
!52 = !DILocation(line: 13, column: 21, scope: !14, inlinedAt: !15)
!53 = !DILocation(line: 13, column: 13, scope: !14, inlinedAt: !15)
!54 = !DILocation(line: 14, column: 13, scope: !14, inlinedAt: !15)
!55 = !DILocation(line: 16, column: 26, scope: !14, inlinedAt: !15)
!56 = !DILocation(line: 16, column: 17, scope: !14, inlinedAt: !15)
!57 = !DILocation(line: 196, column: 12, scope: !30, inlinedAt: !58)
!58 = !DILocation(line: 216, column: 16, scope: !30, inlinedAt: !59)
!59 = !DILocation(line: 17, column: 39, scope: !14, inlinedAt: !15)
!60 = !DILocation(line: 18, column: 21, scope: !14, inlinedAt: !15)
!61 = !DILocation(line: 17, column: 19, scope: !14, inlinedAt: !15)
!62 = !DILocation(line: 18, column: 13, scope: !14, inlinedAt: !15)
!63 = !DILocation(line: 19, column: 26, scope: !14, inlinedAt: !15)
!64 = !DILocation(line: 19, column: 18, scope: !14, inlinedAt: !15)
!65 = !DILocation(line: 20, column: 19, scope: !14, inlinedAt: !15)
!66 = !DILocation(line: 314, column: 12, scope: !30, inlinedAt: !67)
!67 = !DILocation(line: 20, column: 38, scope: !14, inlinedAt: !15)
!68 = !DILocation(line: 287, column: 12, scope: !30, inlinedAt: !66)
!69 = !DILocation(line: 22, column: 22, scope: !14, inlinedAt: !15)
!70 = !DILocation(line: 22, column: 40, scope: !14, inlinedAt: !15)
!71 = !DILocation(line: 22, column: 15, scope: !14, inlinedAt: !15)
!72 = !DILocation(line: 34, column: 9, scope: !4)
!73 = !DILocation(line: 16, column: 40, scope: !14, inlinedAt: !15)
!74 = !DILocation(line: 12, column: 13, scope: !14, inlinedAt: !15)
!75 = !DILocation(line: 45, column: 14, scope: !4)
!76 = !DILocation(line: 45, column: 25, scope: !4)
!77 = !DILocation(line: 45, column: 24, scope: !4)
!78 = !DILocation(line: 28, column: 1, scope: !4)
